// SPDX-License-Identifier: MIT

/*
 * Usage: random_jobs SEED SETTINGS. Runs jobs with what the scenes lack: fills, copies and
 * stores into targets, loaded targets, and every texel size and layout. Prints their counters.
 */

#include <stdio.h>
#include <stdlib.h>

#include "../unit/rig.h"

#define JOBS 12
#define IMAGES 4
#define SIZE 96
#define IMAGE_BYTES (SIZE * SIZE * 64 + 4096)
#define VERTICES 60

static uint64_t seed;

static uint32_t pick(uint32_t limit)
{
	return rig_random(&seed, limit);
}

static struct vtile_surface random_surface(uint32_t image, enum vtile_format format,
					   uint32_t samples)
{
	uint32_t bytes = vtile_format_info(format)->bytes, layout = pick(2);

	return (struct vtile_surface){ image + pick(2) * 16,
				       vtile_min_stride(layout, bytes * samples, SIZE), format,
				       layout };
}

static enum vtile_format random_format(void)
{
	static const enum vtile_format formats[] = {
		VTILE_FORMAT_R8_UNORM,	   VTILE_FORMAT_B5G6R5_UNORM, VTILE_FORMAT_RGBA8_UNORM,
		VTILE_FORMAT_RGBA16_FLOAT, VTILE_FORMAT_RGBA32_FLOAT,
	};

	return formats[pick(ARRAY_SIZE(formats))];
}

static struct vtile_attachment random_attachment(uint32_t image, enum vtile_format format,
						 uint32_t samples)
{
	return (struct vtile_attachment){ random_surface(image, format, samples), .load = pick(2),
					  .store = !pick(4), .clear.f = { 0.9f } };
}

static void emit_transfers(struct rig *rig, uint32_t from, uint32_t to)
{
	enum vtile_format format = random_format();

	if (pick(2))
		EMIT(rig, fill, to + pick(5000), pick(9000), { 0x3c003c00, 1, 2, 3 });
	if (pick(2))
		EMIT(rig, copy, { random_surface(from, format, 1), pick(9), pick(9) },
		     { random_surface(to, format, 1), pick(9), pick(9) }, 1 + pick(80),
		     1 + pick(80), 1);
	if (!pick(3))
		EMIT(rig, invalidate, to + pick(5000), pick(9000));
}

static void emit_draw(struct rig *rig, uint32_t image)
{
	static const char *const shaders[] = {
		".fragment; mov r0..1, in0.xy; sample r4, t0, r0; fadd out0, r4..7, in0",
		".fragment; mov r0..1, in0.xy; sample r4, t0, r0; flt r8, in0.x, r4; discard r8\n"
		"mov out0, in0",
		".fragment; mov out0, 0.5",
	};
	const struct vtile_blend_equation mix = { VTILE_BLEND_ADD, VTILE_FACTOR_SRC_ALPHA,
						  VTILE_FACTOR_DST_COLOR };
	struct vtile_surface texels = random_surface(image, random_format(), 1);
	float positions[VERTICES][4];
	uint8_t indices[VERTICES];

	for (int i = 0; i < VERTICES; i++)
		indices[i] = pick(VERTICES);
	for (int i = 0; i < VERTICES * 4; i++)
		positions[i / 4][i % 4] = i % 4 == 3 ? 1 : (float)pick(200) / 100 - 1;
	rig_attribute(rig, 0, positions, VERTICES);
	rig_shader(rig, shaders[pick(ARRAY_SIZE(shaders))]);
	EMIT(rig, texture, VTILE_STAGE_FRAGMENT, .layout = texels.layout, .format = texels.format,
	     .levels = 1, .address = texels.address, .width = SIZE, .height = SIZE, .depth = 1,
	     .sampler = { VTILE_FILTER_LINEAR, VTILE_FILTER_LINEAR },
	     .level = { { .stride = texels.stride } });
	EMIT(rig, blend, .target = { { pick(2), 0, mix, mix } });
	EMIT(rig, depth_stencil, pick(4), VTILE_COMPARE_LEQUAL);
	EMIT(rig, draw, .index_size = pick(2), .indices = rig_alloc(rig, indices, sizeof(indices)),
	     .count = 3 + pick(VERTICES - 2), .instances = 1);
}

static void emit_pass(struct rig *rig, const uint32_t images[IMAGES], uint32_t first)
{
	uint32_t target = images[first], samples = pick(3) ? 1 : 4;
	enum vtile_format format = random_format();
	struct vtile_packet_begin_pass pass = {
		.width = SIZE - pick(20),
		.height = SIZE - pick(20),
		.samples = samples,
		.color = { random_attachment(target, format, samples) },
		.depth = random_attachment(images[(first + 1) % IMAGES], VTILE_FORMAT_Z32_FLOAT,
					   samples),
	};

	if (samples > 1)
		pass.color[0].resolve = random_surface(images[(first + 2) % IMAGES], format, 1);
	rig_emit_begin_pass(rig, &pass);
	rig_shader(rig, ".vertex; mov position, in0; mov out0, in0; shl r0, vertex_id, 4\n"
			"store b0, r0, in0.x");
	EMIT(rig, buffer, .flags = VTILE_BUFFER_WRITABLE, .address = target,
	     .size = pick(2) * 4096);
	for (uint32_t draws = pick(4); draws; draws--)
		emit_draw(rig, images[(first + 3) % IMAGES]);
	EMIT(rig, end_pass, 0);
}

int main(int argc, char **argv)
{
	uint32_t images[IMAGES], columns, rows;
	struct rig *rig;

	if (argc != 3)
		return 2;
	seed = strtoull(argv[1], NULL, 0);
	rig = rig_create(argv[2]);
	vt_settings_tile_grid(&rig->settings, &columns, &rows);
	for (int i = 0; i < IMAGES; i++)
		images[i] = rig_alloc(rig, NULL, IMAGE_BYTES);

	for (int job = 0; job < JOBS; job++) {
		uint32_t first = pick(IMAGES);

		rig->job.cache_tile_width = columns * VT_RASTER_TILE_MIN * (1 + pick(6));
		rig->job.cache_tile_height = rows * VT_RASTER_TILE_MIN * (1 + pick(6));
		emit_transfers(rig, images[(first + 3) % IMAGES], images[first]);
		emit_pass(rig, images, first);
		if (rig_run(rig)) {
			fprintf(stderr, "job %d: %s\n", job, rig->result.cause);
			return 1;
		}
		for (int slot = 0; slot < VTILE_MAX_COUNTER_SLOTS; slot++)
			printf("%lu\n", rig->result.counters[slot]);
	}
	rig_destroy(rig);
	return 0;
}
