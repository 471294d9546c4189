// SPDX-License-Identifier: MIT

/* Random scenes against a renderer that takes one triangle and one sample at a time. */

#include <kselftest_harness.h>

#include "rig.h"

/* The viewport is a power of two, so that positions and depths reach the rasteriser exactly. */
#define VIEWPORT 256
#define WIDTH 157
#define HEIGHT 94
#define DRAWS 60
#define MAX_TRIANGLES 40

enum shader {
	PLAIN,
	DISCARDS,
	WRITES_DEPTH,
	READS_TARGET,
	SHADER_COUNT
};

/* in0 is (value, depth to write, 0, 0). The pixels whose x + y is odd are discarded. */
static const char *const shaders[] = {
	[PLAIN] = ".fragment; .flat in0; mov out0.x, in0.x",
	[DISCARDS] = ".fragment; .flat in0; fadd r0, frag_x, frag_y; f2i r0, r0; and r0, r0, 1\n"
		     "ieq r0, r0, 0; discard r0; mov out0.x, in0.x",
	[WRITES_DEPTH] = ".fragment; .flat in0; mov depth, in0.y; mov out0.x, in0.x",
	[READS_TARGET] = ".fragment; .flat in0; read_target r0, rt0; fsub out0.x, in0.x, r0",
};

struct triangle {
	int64_t x[3], y[3]; /* in 256ths of a pixel */
	float depth, shader_depth, value;
};

struct draw {
	struct vtile_packet_raster raster;
	struct vtile_packet_depth_stencil tests;
	struct vtile_packet_scissor scissor;
	enum shader shader;
	bool adds, masked;
	struct triangle triangles[MAX_TRIANGLES];
	unsigned int count;
};

struct sample {
	float color, depth;
	uint8_t stencil;
};

struct picture {
	struct sample samples[HEIGHT][WIDTH][4];
	unsigned int sample_count;
};

static void random_triangle(uint64_t *seed, struct triangle *triangle)
{
	static const int sizes[] = { 2, 6, 20, 60, 200, 6000 };
	int size = sizes[rig_random(seed, ARRAY_SIZE(sizes))] * 256;
	/* On a coarse grid, edges run through samples. */
	int grid = rig_random(seed, 2) ? 1 : rig_random(seed, 2) ? 32 : 128;
	int x = (int)rig_random(seed, WIDTH * 256), y = (int)rig_random(seed, HEIGHT * 256);

	for (int i = 0; i < 3; i++) {
		triangle->x[i] = (x + (int)rig_random(seed, 2 * size) - size) & -grid;
		triangle->y[i] = (y + (int)rig_random(seed, 2 * size) - size) & -grid;
	}
	if (!rig_random(seed, 3))
		triangle->y[1] = triangle->y[0];
	if (!rig_random(seed, 3))
		triangle->x[2] = triangle->x[0];
	triangle->depth = (float)rig_random(seed, 9) / 8;
	triangle->shader_depth = (float)rig_random(seed, 9) / 8;
	triangle->value = (float)(1 + rig_random(seed, 100));
}

static void random_draw(uint64_t *seed, struct draw *draw)
{
	*draw = (struct draw){
		.raster.flags = rig_random(seed, 3) | rig_random(seed, 2) * VTILE_RASTER_FRONT_CW |
				rig_random(seed, 2) * VTILE_RASTER_BOTTOM_EDGE,
		.raster.samples_off = rig_random(seed, 5) ? 0 : rig_random(seed, 16),
		.tests = { rig_random(seed, 8), rig_random(seed, VTILE_COMPARE_COUNT) },
		.scissor = { 0, 0, WIDTH, HEIGHT },
		.shader = rig_random(seed, 2) ? PLAIN : rig_random(seed, SHADER_COUNT),
		.adds = rig_random(seed, 2),
		.masked = !rig_random(seed, 10),
		.count = 1 + rig_random(seed, MAX_TRIANGLES),
	};
	if (!rig_random(seed, 3))
		draw->scissor = (struct vtile_packet_scissor){ rig_random(seed, 60),
							       rig_random(seed, 40),
							       rig_random(seed, 200),
							       rig_random(seed, 120) };
	for (int i = 0; i < 2; i++)
		draw->tests.stencil[i] = (struct vtile_stencil_face){
			.compare = rig_random(seed, VTILE_COMPARE_COUNT),
			.fail = rig_random(seed, 2) * rig_random(seed, VTILE_STENCIL_OP_COUNT),
			.depth_fail = rig_random(seed, 2) *
				      rig_random(seed, VTILE_STENCIL_OP_COUNT),
			.pass = rig_random(seed, VTILE_STENCIL_OP_COUNT),
			.reference = rig_random(seed, 256),
			.compare_mask = rig_random(seed, 256),
			.write_mask = rig_random(seed, 2) ? 255 : rig_random(seed, 256),
		};
	for (unsigned int i = 0; i < draw->count; i++)
		random_triangle(seed, &draw->triangles[i]);
}

static int64_t cross(const struct triangle *t, int a, int b, int64_t x, int64_t y)
{
	return (t->x[b] - t->x[a]) * (y - t->y[a]) - (t->y[b] - t->y[a]) * (x - t->x[a]);
}

/* The fill rule as a nudge: the sample moves a little right, and far less down or up. */
static bool covers(const struct triangle *t, int64_t x, int64_t y, bool clockwise, bool bottom)
{
	for (int a = 0; a < 3; a++) {
		int b = (a + 1) % 3;
		int64_t side = cross(t, a, b, x, y);

		if (!side)
			side = cross(t, a, b, x + 1, y);
		if (!side)
			side = cross(t, a, b, x, bottom ? y - 1 : y + 1);
		if ((side > 0) != clockwise)
			return false;
	}
	return true;
}

static bool holds(unsigned int compare, float a, float b)
{
	const bool results[] = { false, a < b, a == b, a <= b, a > b, a != b, a >= b, true };

	return results[compare];
}

static uint8_t apply(unsigned int op, int value, int reference)
{
	const int results[] = {
		value,	   0,	      reference, MIN(value + 1, 255), MAX(value - 1, 0),
		value + 1, value - 1, ~value
	};

	return results[op];
}

static bool test_sample(const struct draw *draw, bool back, float depth, struct sample *sample)
{
	const struct vtile_stencil_face *face = &draw->tests.stencil[back];
	unsigned int flags = draw->tests.flags;
	bool pass = !(flags & VTILE_DEPTH_TEST) ||
		    holds(draw->tests.depth_compare, depth, sample->depth);

	if (flags & VTILE_STENCIL_TEST) {
		bool stencil_pass = holds(face->compare,
					  (float)(face->reference & face->compare_mask),
					  (float)(sample->stencil & face->compare_mask));
		unsigned int op = !stencil_pass ? face->fail : pass ? face->pass : face->depth_fail;

		sample->stencil = (sample->stencil & ~face->write_mask) |
				  (apply(op, sample->stencil, face->reference) & face->write_mask);
		pass &= stencil_pass;
	}
	if (pass && flags & VTILE_DEPTH_TEST && flags & VTILE_DEPTH_WRITE)
		sample->depth = depth;
	return pass;
}

static void draw_pixel(struct picture *picture, const struct draw *draw, const struct triangle *t,
		       int x, int y)
{
	static const int64_t sample_x[] = { 96, 224, 32, 160 }, sample_y[] = { 32, 96, 160, 224 };
	uint32_t flags = draw->raster.flags;
	int64_t area = cross(t, 0, 1, t->x[2], t->y[2]);
	bool back = (area > 0) != !!(flags & VTILE_RASTER_FRONT_CW);
	bool single = picture->sample_count == 1;
	struct sample *samples = picture->samples[y][x];
	float value = draw->shader == READS_TARGET ? t->value - samples[0].color : t->value;

	if (!area || flags & (back ? VTILE_RASTER_CULL_BACK : VTILE_RASTER_CULL_FRONT) ||
	    (draw->shader == DISCARDS && (x + y) % 2))
		return;
	for (unsigned int s = 0; s < picture->sample_count; s++) {
		if (draw->raster.samples_off & 1u << s ||
		    !covers(t, x * 256L + (single ? 128 : sample_x[s]),
			    y * 256L + (single ? 128 : sample_y[s]), area > 0,
			    flags & VTILE_RASTER_BOTTOM_EDGE) ||
		    !test_sample(draw, back,
				 draw->shader == WRITES_DEPTH ? t->shader_depth : t->depth,
				 &samples[s]) ||
		    draw->masked)
			continue;
		samples[s].color = draw->adds ? samples[s].color + value : value;
	}
}

static void draw_reference(struct picture *picture, const struct draw *draw)
{
	for (const struct triangle *t = draw->triangles; t < draw->triangles + draw->count; t++) {
		int64_t top = MIN(MIN(t->y[0], t->y[1]), t->y[2]) / 256;
		int64_t bottom = MAX(MAX(t->y[0], t->y[1]), t->y[2]) / 256 + 1;

		for (int y = MAX(draw->scissor.y0, top);
		     y < MIN(MIN(draw->scissor.y1, HEIGHT), bottom); y++)
			for (int x = draw->scissor.x0; x < MIN(draw->scissor.x1, WIDTH); x++)
				draw_pixel(picture, draw, t, x, y);
	}
}

static void emit_draw(struct rig *rig, const struct draw *draw)
{
	const struct vtile_blend_equation add = { VTILE_BLEND_ADD, VTILE_FACTOR_ONE,
						  VTILE_FACTOR_ONE };
	float positions[3 * MAX_TRIANGLES][4], values[3 * MAX_TRIANGLES][4] = { 0 };
	uint32_t vertices = 3 * draw->count;

	for (unsigned int i = 0; i < vertices; i++) {
		const struct triangle *t = &draw->triangles[i / 3];

		positions[i][0] = (float)t->x[i % 3] / (128 * VIEWPORT) - 1;
		positions[i][1] = (float)t->y[i % 3] / (128 * VIEWPORT) - 1;
		positions[i][2] = 2 * t->depth - 1;
		positions[i][3] = 1;
		values[i][0] = t->value;
		values[i][1] = t->shader_depth;
	}
	rig_attribute(rig, 0, positions, vertices);
	rig_attribute(rig, 1, values, vertices);
	rig_shader(rig, shaders[draw->shader]);
	rig_emit_raster(rig, &draw->raster);
	rig_emit_depth_stencil(rig, &draw->tests);
	rig_emit_scissor(rig, &draw->scissor);
	EMIT(rig, blend, .target = { { draw->adds, draw->masked, add, add } });
	EMIT(rig, draw, .count = vertices, .instances = 1);
}

/* Returns how many samples differ. */
static unsigned int compare_scene(struct rig *rig, uint64_t seed, unsigned int samples)
{
	struct vtile_packet_begin_pass pass = {
		WIDTH,
		HEIGHT,
		samples,
		.color = { { rig_surface(rig, VTILE_FORMAT_R32_FLOAT, WIDTH, HEIGHT, samples),
			     .load = VTILE_LOAD_CLEAR, .clear.f = { 7 } } },
		.depth = { rig_surface(rig, VTILE_FORMAT_Z32_FLOAT, WIDTH, HEIGHT, samples),
			   .load = VTILE_LOAD_CLEAR, .clear.f = { 0.5f } },
		.stencil = { rig_surface(rig, VTILE_FORMAT_S8_UINT, WIDTH, HEIGHT, samples),
			     .load = VTILE_LOAD_CLEAR, .clear.u = { 254 } },
	};
	const float *color = rig_at(rig, pass.color[0].surface.address);
	const float *depth = rig_at(rig, pass.depth.surface.address);
	const uint8_t *stencil = rig_at(rig, pass.stencil.surface.address);
	static struct picture picture;
	unsigned int wrong = 0;

	picture.sample_count = samples;
	for (unsigned int i = 0; i < WIDTH * HEIGHT * 4; i++)
		picture.samples[i / 4 / WIDTH][i / 4 % WIDTH][i % 4] = (struct sample){ 7, 0.5f,
											254 };

	rig_emit_begin_pass(rig, &pass);
	EMIT(rig, viewport, { VIEWPORT / 2.0f, VIEWPORT / 2.0f, 0.5f },
	     { VIEWPORT / 2.0f, VIEWPORT / 2.0f, 0.5f });
	rig_shader(rig, ".vertex; mov position, in0; mov out0, in1");
	for (int i = 0; i < DRAWS; i++) {
		struct draw draw;

		random_draw(&seed, &draw);
		draw_reference(&picture, &draw);
		emit_draw(rig, &draw);
	}
	EMIT(rig, end_pass, 0);
	if (rig_run(rig))
		return UINT32_MAX;

	for (unsigned int i = 0; i < WIDTH * HEIGHT * samples; i++) {
		unsigned int pixel = i / samples;
		const struct sample *want =
			&picture.samples[pixel / WIDTH][pixel % WIDTH][i % samples];

		wrong += want->color != color[i] || want->depth != depth[i] ||
			 want->stencil != stencil[i];
	}
	return wrong;
}

FIXTURE(scenes)
{
	struct rig *rig;
};

FIXTURE_VARIANT(scenes)
{
	const char *settings;
	uint32_t tile_width, tile_height;
	uint64_t seed;
};

/* clang-format off */
FIXTURE_VARIANT_ADD(scenes, defaults) { "", 256, 256, 100 };
FIXTURE_VARIANT_ADD(scenes, model_off) { "model=off,threads=3", 256, 256, 200 };
FIXTURE_VARIANT_ADD(scenes, baseline) { "simd=baseline,threads=1", 176, 80, 300 };
FIXTURE_VARIANT_ADD(scenes, least_tiles) { "threads=7", 16, 16, 400 };
FIXTURE_VARIANT_ADD(scenes, greatest_tiles) { "", 2048, 2048, 500 };
/* clang-format on */

FIXTURE_SETUP(scenes)
{
	self->rig = rig_create(variant->settings);
	self->rig->job.cache_tile_width = variant->tile_width;
	self->rig->job.cache_tile_height = variant->tile_height;
}

FIXTURE_TEARDOWN(scenes)
{
	rig_destroy(self->rig);
}

TEST_F_TIMEOUT(scenes, match_the_reference, 300)
{
	for (uint64_t seed = variant->seed; seed < variant->seed + 4; seed++) {
		EXPECT_EQ(0, compare_scene(self->rig, seed, 1));
	}
}

TEST_F_TIMEOUT(scenes, match_the_reference_multisampled, 300)
{
	for (uint64_t seed = variant->seed; seed < variant->seed + 2; seed++) {
		EXPECT_EQ(0, compare_scene(self->rig, seed, 4));
	}
}

TEST_HARNESS_MAIN
