// SPDX-License-Identifier: MIT
/* The driver's tile sizing and its parameters, with no device. */

#include <kselftest_harness.h>

#include <drm/vtile_formats.h>

#include "vtile_tiling.h"

#define KIB 1024
#define CASES 2000

static const struct vtile_tile_limits default_limits = { 512 * KIB, 4, 4, 4, 512 };
static const struct vtile_params plain = { .surface_factor = 100,
					   .aa_factor = 100,
					   .budget_share = 100 };

struct tile {
	uint64_t width;
	uint64_t height;
};

/* Sizes a tile for targets that add up to @bytes in each sample. */
static struct tile size_for(const struct vtile_tile_limits *limits,
			    const struct vtile_params *params, uint32_t bytes, uint32_t samples)
{
	static const uint32_t formats[] = { VTILE_FORMAT_RGBA32_FLOAT, VTILE_FORMAT_RGBA16_FLOAT,
					    VTILE_FORMAT_Z32_FLOAT, VTILE_FORMAT_RG8_UNORM,
					    VTILE_FORMAT_S8_UINT };
	struct vtile_target_set set = {};
	struct vtile_tiling tiling;

	for (uint32_t i = 0, size = 16; size; i++, size /= 2) {
		struct drm_vtile_target target = { .format = formats[i], .samples = samples };

		for (; bytes >= size; bytes -= size) {
			if (vtile_target_set_add(&set, &target, set.count, 4096))
				abort();
		}
	}
	vtile_tiling_init(&tiling, limits, params);
	vtile_tiling_bind(&tiling, &set, limits, params);
	return (struct tile){ tiling.values[VTILE_TILING_cache_tile_width],
			      tiling.values[VTILE_TILING_cache_tile_height] };
}

#define EXPECT_TILE(expected_width, expected_height, call) \
	do {                                               \
		struct tile result = call;                 \
		EXPECT_EQ(expected_width, result.width);   \
		EXPECT_EQ(expected_height, result.height); \
	} while (0)

TEST(A1c_divides_the_budget_by_the_bytes_in_a_compressed_pixel)
{
	struct vtile_params half = plain;

	/* 512 KiB / 8 = 256 * 256, and 512 KiB / 32 = 128 * 128. */
	EXPECT_TILE(256, 256, size_for(&default_limits, &plain, 8, 1));
	EXPECT_TILE(128, 128, size_for(&default_limits, &plain, 32, 1));
	half.surface_factor = 50;
	EXPECT_TILE(256, 256, size_for(&default_limits, &half, 16, 1));
}

TEST(A2_is_oblong_where_that_fills_the_budget)
{
	/* 512 KiB / 16 = 128 * 256, where the largest square is 176 * 176. */
	EXPECT_TILE(128, 256, size_for(&default_limits, &plain, 16, 1));
}

TEST(the_tallest_of_equal_areas_wins)
{
	struct vtile_tile_limits limits = default_limits;

	limits.portion = 192 * 192;
	EXPECT_TILE(144, 256, size_for(&limits, &plain, 1, 1));
}

TEST(A4_follows_the_portion_and_its_share)
{
	struct vtile_tile_limits small = default_limits;
	struct vtile_params quarter = plain;

	small.portion = 128 * KIB;
	EXPECT_TILE(128, 128, size_for(&small, &plain, 8, 1));
	quarter.budget_share = 25;
	EXPECT_TILE(128, 128, size_for(&default_limits, &quarter, 8, 1));
}

TEST(A5_applies_the_aa_factor_only_to_multisampled_targets)
{
	struct vtile_params quarter = plain;

	quarter.aa_factor = 25;
	EXPECT_TILE(128, 128, size_for(&default_limits, &plain, 8, 4));
	EXPECT_TILE(256, 256, size_for(&default_limits, &quarter, 8, 4));
	EXPECT_TILE(256, 256, size_for(&default_limits, &quarter, 8, 1));
}

TEST(is_held_within_the_raster_tile_limits)
{
	struct vtile_tile_limits limits = default_limits;

	limits.portion = 64 * KIB * KIB;
	EXPECT_TILE(2048, 2048, size_for(&limits, &plain, 1, 1));
	limits.portion = KIB;
	EXPECT_TILE(16, 16, size_for(&limits, &plain, 69, 4));
}

TEST(the_baseline_ignores_the_targets)
{
	struct vtile_params fixed = plain;

	fixed.fixed_width = 64;
	EXPECT_TILE(64, 64, size_for(&default_limits, &fixed, 4, 1));
	EXPECT_TILE(64, 64, size_for(&default_limits, &fixed, 40, 4));
	fixed.fixed_width = 100;
	fixed.fixed_height = 1;
	EXPECT_TILE(96, 16, size_for(&default_limits, &fixed, 4, 1));
	fixed.fixed_width = 16384;
	EXPECT_TILE(2048, 16, size_for(&default_limits, &fixed, 4, 1));
}

/* Tries every raster tile. Zero if none fits. */
static uint64_t largest_area(const struct vtile_tile_limits *limits, uint64_t pixels)
{
	uint64_t largest = 0;

	for (uint64_t x = 4; x <= limits->raster_max; x += 4) {
		for (uint64_t y = 4; y <= limits->raster_max; y += 4) {
			uint64_t width = x * limits->columns, height = y * limits->rows;

			if (width <= 2 * height && height <= 2 * width &&
			    width * height <= pixels && width * height > largest)
				largest = width * height;
		}
	}
	return largest;
}

static uint32_t between(uint32_t least, uint32_t greatest)
{
	return least + lrand48() % (greatest - least + 1);
}

/* Between these the raster tile limits leave enough sizes to choose from. */
static bool is_unclamped(const struct vtile_tile_limits *limits, uint64_t pixels)
{
	uint64_t longer = limits->columns > limits->rows ? limits->columns : limits->rows;
	uint64_t shorter = limits->columns + limits->rows - longer;

	return pixels >= 6 * 16 * longer * longer && pixels <= 512 * 512 * shorter * shorter;
}

TEST(any_tile_is_whole_compact_and_the_largest_that_fits)
{
	unsigned int unclamped = 0;

	srand48(1);
	for (int i = 0; i < CASES; i++) {
		struct vtile_tile_limits limits = default_limits;
		struct vtile_params params = {};
		uint32_t bytes = between(1, 69), samples = between(0, 1) ? 4 : 1;
		uint64_t pixels, largest;
		struct tile tile;

		limits.portion = between(1, 1 << between(12, 25));
		limits.columns = 2 * between(1, 8);
		limits.rows = 2 * between(1, limits.columns / 2);
		params.surface_factor = between(1, 400);
		params.aa_factor = between(1, 400);
		params.budget_share = between(1, 100);
		pixels = (uint64_t)limits.portion * params.budget_share / 100 * 10000 /
			 (bytes * samples * params.surface_factor *
			  (samples == 4 ? params.aa_factor : 100));
		largest = largest_area(&limits, pixels);
		tile = size_for(&limits, &params, bytes, samples);

		ASSERT_EQ(0, tile.width % (4 * limits.columns));
		ASSERT_EQ(0, tile.height % (4 * limits.rows));
		ASSERT_LE(tile.width, 512 * limits.columns);
		ASSERT_LE(tile.height, 512 * limits.rows);
		ASSERT_EQ(largest ?: 16 * limits.columns * limits.rows, tile.width * tile.height);
		if (largest) {
			ASSERT_LE(tile.width, 2 * tile.height);
			ASSERT_LE(tile.height, 2 * tile.width);
		}
		if (is_unclamped(&limits, pixels)) {
			ASSERT_GE(tile.width * tile.height * 100, pixels * 70);
			unclamped++;
		}
	}
	EXPECT_GT(unclamped, CASES / 10);
}

/* Below 1536 pixels the steps of 16 are too coarse: 1535 still gives 32 * 32. */
TEST(the_default_grid_fills_70_percent_of_every_budget_from_1536_pixels)
{
	struct vtile_tile_limits limits = default_limits;

	for (limits.portion = 1536; limits.portion <= 2048 * 2048;
	     limits.portion += 1 + limits.portion / 4096) {
		struct tile tile = size_for(&limits, &plain, 1, 1);

		ASSERT_GE(tile.width * tile.height * 100, limits.portion * 70ull);
	}
}

TEST(parameters_take_their_whole_range_and_nothing_else)
{
	static const char *const bad[] = { "0",	  "401", "",	       "-1",
					   "50%", "0.5", "4294967346", "18446744073709551666" };
	struct vtile_params params = VTILE_PARAMS_DEFAULTS;
	char error[VTILE_PARAM_ERROR_SIZE];

	EXPECT_EQ(0, vtile_params_set(&params, "aa_factor", "1", error));
	EXPECT_EQ(0, vtile_params_set(&params, "surface-factor", "400", error));
	for (size_t i = 0; i < ARRAY_SIZE(bad); i++) {
		EXPECT_EQ(-EINVAL, vtile_params_set(&params, "surface_factor", bad[i], error));
		EXPECT_NE(NULL, strstr(error, "surface_factor must be a number from 1 to 400"));
	}
	EXPECT_EQ(1, params.aa_factor);
	EXPECT_EQ(400, params.surface_factor);
	EXPECT_EQ(-ENOENT, vtile_params_set(&params, "surface", "1", error));
	EXPECT_EQ(-ENOENT, vtile_params_set(&params, "surface_factors", "1", error));

	EXPECT_EQ(0, vtile_params_check(&params, error));
	params.fixed_height = 64;
	EXPECT_EQ(-EINVAL, vtile_params_check(&params, error));
}

TEST_HARNESS_MAIN
