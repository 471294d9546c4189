// SPDX-License-Identifier: MIT

/* Loads, stores, resolves, copies and fills, for every pixel size and layout. */

#include <kselftest_harness.h>

#include "rig.h"

#define AREA (1 << 20)

static const enum vtile_format formats[] = {
	VTILE_FORMAT_R8_UINT,	VTILE_FORMAT_R16_UINT,	  VTILE_FORMAT_R32_UINT,
	VTILE_FORMAT_RG32_UINT, VTILE_FORMAT_RGBA32_UINT,
};

/* Two areas of noise, and what the second should hold after a job. */
FIXTURE(memory)
{
	struct rig *rig;
	uint64_t seed;
	uint32_t source, target;
	uint8_t *expected;
};

FIXTURE_VARIANT(memory)
{
	const char *settings;
};

/* clang-format off */
FIXTURE_VARIANT_ADD(memory, defaults) { "" };
FIXTURE_VARIANT_ADD(memory, baseline) { "simd=baseline,model=off" };
/* clang-format on */

FIXTURE_SETUP(memory)
{
	self->rig = rig_create(variant->settings);
	self->source = rig_alloc(self->rig, NULL, AREA);
	self->target = rig_alloc(self->rig, NULL, AREA);
	for (uint32_t i = 0; i < 2 * AREA; i++)
		*(uint8_t *)rig_at(self->rig, self->source + i) = rig_random(&self->seed, 256);
	self->expected = malloc(AREA);
	ASSERT_NE(NULL, self->expected);
	memcpy(self->expected, rig_at(self->rig, self->target), AREA);
}

FIXTURE_TEARDOWN(memory)
{
	free(self->expected);
	rig_destroy(self->rig);
}

static struct vtile_surface random_surface(uint64_t *seed, uint32_t area, enum vtile_format format,
					   uint32_t width, uint32_t samples)
{
	uint32_t bytes = vtile_format_info(format)->bytes, layout = rig_random(seed, 2);
	uint32_t pixels = layout == VTILE_LAYOUT_TILED ? ALIGN_UP(width, 4) * 4 : width;

	return (struct vtile_surface){ area + rig_random(seed, 9) * bytes,
				       (pixels * samples + rig_random(seed, 5)) * bytes, format,
				       layout };
}

static uint32_t address_of(struct vtile_surface surface, uint32_t samples, uint32_t x, uint32_t y)
{
	uint32_t pixel = vtile_format_info(surface.format)->bytes * samples;

	if (surface.layout == VTILE_LAYOUT_LINEAR)
		return surface.address + y * surface.stride + x * pixel;
	return surface.address + (y >> 2) * surface.stride +
	       ((x >> 2) << 4 | (y & 3) << 2 | (x & 3)) * pixel;
}

/* The shader sets sample 0 to its complement; the other samples just go in and out again. */
TEST_F_TIMEOUT(memory, a_pass_loads_stores_and_resolves_only_its_pixels, 300)
{
	static const float corners[3][4] = { { -1, -1, 0, 1 }, { 3, -1, 0, 1 }, { -1, 3, 0, 1 } };
	struct rig *rig = self->rig;

	for (unsigned int round = 0; round < 60; round++) {
		enum vtile_format format = formats[round % ARRAY_SIZE(formats)];
		uint32_t bytes = vtile_format_info(format)->bytes, samples = round % 2 ? 4 : 1;
		uint32_t width = 1 + rig_random(&self->seed, 90),
			 height = 1 + rig_random(&self->seed, 70);
		struct vtile_attachment color = {
			random_surface(&self->seed, self->target, format, width, samples),
		};
		char shader[160];

		if (samples > 1)
			color.resolve = random_surface(&self->seed, self->target + AREA * 3 / 4,
						       format, width, 1);
		for (uint32_t i = 0; i < width * height; i++) {
			uint32_t x = i % width, y = i / width;
			uint8_t *pixel = self->expected +
					 (address_of(color.surface, samples, x, y) - self->target);

			for (uint32_t byte = 0; byte < bytes; byte++)
				pixel[byte] ^= 0xff;
			if (samples > 1)
				memcpy(self->expected +
					       (address_of(color.resolve, 1, x, y) - self->target),
				       pixel, bytes);
		}

		snprintf(shader, sizeof(shader),
			 ".fragment; read_target r0, rt0; xor out0, r0..3, %#x",
			 UINT32_MAX >> (32 - 8 * MIN(bytes, 4)));
		rig->job.cache_tile_width = 16 * (1 + rig_random(&self->seed, 12));
		EMIT(rig, begin_pass, width, height, samples, .color = { color });
		rig_shader(rig, ".vertex; mov position, in0");
		rig_shader(rig, shader);
		rig_attribute(rig, 0, corners, 3);
		EMIT(rig, raster, .samples_off = 14);
		EMIT(rig, draw, .count = 3, .instances = 1);
		EMIT(rig, end_pass, 0);
		ASSERT_EQ(0, rig_run(rig));
		ASSERT_EQ(0, memcmp(self->expected, rig_at(rig, self->target), AREA));
	}
}

TEST_F(memory, a_resolve_takes_the_mean_and_a_discard_stores_nothing)
{
	static const float corners[3][4] = { { -1, -1, 0, 1 }, { 3, -1, 0, 1 }, { -1, 3, 0, 1 } };
	struct vtile_surface resolve = rig_surface(self->rig, VTILE_FORMAT_RGBA8_UNORM, 5, 3, 1);
	const uint32_t *pixels = rig_at(self->rig, resolve.address);

	EMIT(self->rig, begin_pass, 5, 3, 4,
	     .color = { { { self->target, 80, VTILE_FORMAT_RGBA8_UNORM },
			  resolve,
			  VTILE_LOAD_CLEAR,
			  VTILE_STORE_DISCARD,
			  .clear.f = { 0.8f, 0, 0, 1 } } });
	rig_shader(self->rig, ".vertex; mov position, in0");
	rig_shader(self->rig, ".fragment; mov out0.y, 0.8; mov out0.w, 1.0");
	rig_attribute(self->rig, 0, corners, 3);
	EMIT(self->rig, raster, .samples_off = 4);
	EMIT(self->rig, draw, .count = 3, .instances = 1);
	EMIT(self->rig, end_pass, 0);
	ASSERT_EQ(0, rig_run(self->rig));

	for (int i = 0; i < 15; i++) {
		EXPECT_EQ(0xff000000 | 153 << 8 | 51, pixels[i]);
	}
	EXPECT_EQ(0, memcmp(self->expected, rig_at(self->rig, self->target), AREA));
}

TEST_F(memory, a_copy_moves_only_its_rectangle)
{
	uint64_t *seed = &self->seed;

	for (unsigned int round = 0; round < 200; round++) {
		enum vtile_format format = formats[round % ARRAY_SIZE(formats)];
		struct vtile_packet_copy copy = {
			.src = { .x = rig_random(seed, 9), .y = rig_random(seed, 9) },
			.dst = { .x = rig_random(seed, 9), .y = rig_random(seed, 9) },
			.width = 1 + rig_random(seed, 100),
			.height = 1 + rig_random(seed, 100),
			.samples = round % 2 ? 4 : 1,
		};

		copy.src.surface = random_surface(seed, self->source, format, 110, copy.samples);
		copy.dst.surface = random_surface(seed, self->target, format, 110, copy.samples);
		for (uint32_t i = 0; i < copy.width * copy.height; i++) {
			uint32_t x = i % copy.width, y = i / copy.width;
			uint32_t from = address_of(copy.src.surface, copy.samples, copy.src.x + x,
						   copy.src.y + y);
			uint32_t to = address_of(copy.dst.surface, copy.samples, copy.dst.x + x,
						 copy.dst.y + y);

			memcpy(self->expected + (to - self->target), rig_at(self->rig, from),
			       (size_t)vtile_format_info(format)->bytes * copy.samples);
		}
		rig_emit_copy(self->rig, &copy);
		ASSERT_EQ(0, rig_run(self->rig));
		ASSERT_EQ(0, memcmp(self->expected, rig_at(self->rig, self->target), AREA));
	}
}

TEST_F(memory, one_long_row_copies_plain_bytes)
{
	const uint32_t size = AREA - 11;

	memcpy(self->expected + 7, rig_at(self->rig, self->source + 2), size);
	EMIT(self->rig, copy, { { self->source + 2, size, VTILE_FORMAT_R8_UINT } },
	     { { self->target + 7, size, VTILE_FORMAT_R8_UINT } }, size, 1, 1);
	ASSERT_EQ(0, rig_run(self->rig));
	EXPECT_EQ(0, memcmp(self->expected, rig_at(self->rig, self->target), AREA));
}

TEST_F(memory, a_fill_repeats_its_pattern)
{
	for (uint32_t size = 0; size < AREA - 3; size = size * 3 + 1) {
		for (uint32_t i = 0; i < size; i++)
			self->expected[3 + i] = i % 16;
		EMIT(self->rig, fill, self->target + 3, size,
		     { 0x03020100, 0x07060504, 0x0b0a0908, 0x0f0e0d0c });
		ASSERT_EQ(0, rig_run(self->rig));
		ASSERT_EQ(0, memcmp(self->expected, rig_at(self->rig, self->target), AREA));
	}
}

TEST_HARNESS_MAIN
