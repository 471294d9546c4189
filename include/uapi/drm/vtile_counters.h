/* SPDX-License-Identifier: MIT */
#ifndef _VTILE_COUNTERS_H_
#define _VTILE_COUNTERS_H_

#include <linux/types.h>

#define VTILE_MAX_SMS 64

/* Who keeps a counter. */
enum vtile_counter_source {
	VTILE_SOURCE_DRIVER,
	VTILE_SOURCE_RENDERER,
	VTILE_SOURCE_MODEL, /* absent with model=off */
};

/* clang-format off */

/* X(name, source, unit, meaning). New counters go at the end. */
#define VTILE_COUNTERS(X) \
	X(jobs, DRIVER, "jobs", "Jobs that finished, with or without a fault") \
	X(jobs_failed, DRIVER, "jobs", "Jobs that ended with a fault") \
	X(frames, DRIVER, "frames", "Jobs marked as the end of a frame") \
	X(resizes, DRIVER, "rebinds", "Target changes that made the driver size the cache tile again") \
	X(resizes_skipped, DRIVER, "rebinds", "Target changes to a subset, which kept the size") \
	X(passes, RENDERER, "passes", "Render passes") \
	X(draws, RENDERER, "draws", "Draw packets") \
	X(vertices, RENDERER, "vertices", "Vertex shader invocations") \
	X(primitives, RENDERER, "primitives", "Primitives assembled") \
	X(primitives_clipped, RENDERER, "primitives", "Primitives cut by a clip plane or the guard band") \
	X(primitives_binned, RENDERER, "primitives", "Triangles left after clipping and culling") \
	X(samples_passed, RENDERER, "samples", "Covered samples that passed the depth and stencil tests") \
	X(fragments, MODEL, "pixels", "Pixels shaded, without helper lanes") \
	X(cycles, MODEL, "cycles", "Model time")

/* Kept by the model for each SM, as smN.name. */
#define VTILE_SM_COUNTERS(X) \
	X(tiles, MODEL, "tiles", "Raster tiles that it ran")

/* Kept by the model for each texel cache, as texelN.name. */
#define VTILE_TEXEL_COUNTERS(X) \
	X(hits, MODEL, "blocks", "Blocks that it held")

/* What `tiling` shows: X(name, unit, meaning). */
#define VTILE_TILING_FIELDS(X) \
	X(targets, "targets", "Targets in the set that was sized") \
	X(bytes_per_pixel, "bytes", "Sum over the targets, for one sample") \
	X(samples, "samples", "Samples in a pixel") \
	X(budget, "bytes", "L2 space for one cache tile") \
	X(surface_factor, "percent", "Expected size of a compressed surface") \
	X(aa_factor, "percent", "Expected further compression in this anti-aliasing mode") \
	X(budget_pixels, "pixels", "Compressed pixels that the budget holds") \
	X(fixed, "flag", "1 if the fixed-size baseline replaced the result") \
	X(cache_tile_width, "pixels", "Width of a cache tile") \
	X(cache_tile_height, "pixels", "Height of a cache tile") \
	X(raster_tile_width, "pixels", "Width of a raster tile") \
	X(raster_tile_height, "pixels", "Height of a raster tile")

/* clang-format on */

#define VTILE_COUNTER_ENUM(name, ...) VTILE_COUNTER_##name,
enum vtile_counter { VTILE_COUNTERS(VTILE_COUNTER_ENUM) VTILE_COUNTER_COUNT };

#define VTILE_SM_COUNTER_ENUM(name, ...) VTILE_SM_COUNTER_##name,
enum vtile_sm_counter { VTILE_SM_COUNTERS(VTILE_SM_COUNTER_ENUM) VTILE_SM_COUNTER_COUNT };

#define VTILE_TEXEL_COUNTER_ENUM(name, ...) VTILE_TEXEL_COUNTER_##name,
enum vtile_texel_counter {
	VTILE_TEXEL_COUNTERS(VTILE_TEXEL_COUNTER_ENUM) VTILE_TEXEL_COUNTER_COUNT
};

#define VTILE_TILING_ENUM(name, ...) VTILE_TILING_##name,
enum vtile_tiling_field { VTILE_TILING_FIELDS(VTILE_TILING_ENUM) VTILE_TILING_COUNT };

/*
 * An array of counters has three areas of a fixed size, so that adding a counter
 * moves no other: the totals, then for each pair of SMs, the two SMs and their
 * texel cache. All counters are sums, so arrays can be added and subtracted.
 */
#define VTILE_TOTAL_SLOTS	128
#define VTILE_UNIT_SLOTS	8
#define VTILE_COUNTER_SLOTS(sms) (VTILE_TOTAL_SLOTS + (sms) / 2 * 3 * VTILE_UNIT_SLOTS)
#define VTILE_MAX_COUNTER_SLOTS VTILE_COUNTER_SLOTS(VTILE_MAX_SMS)

#define VTILE_SM_SLOT(sm, counter) \
	(VTILE_COUNTER_SLOTS(sm) + (sm) % 2 * VTILE_UNIT_SLOTS + (counter))
#define VTILE_TEXEL_SLOT(cache, counter) \
	(VTILE_COUNTER_SLOTS(2 * (cache)) + 2 * VTILE_UNIT_SLOTS + (counter))

/* A counter's full name is @name, or "<group><index>.<name>" if it has a group. */
struct vtile_counter_info {
	const char *name;
	const char *unit;
	const char *meaning;
	const char *group;
	__u32 index;
	__u32 source;
};

#define VTILE_COUNTER_INFO(name, source, unit, meaning) \
	{ #name, unit, meaning, 0, 0, VTILE_SOURCE_##source },

/* Describes the counter in @slot. Returns 0 if a device with that @model setting keeps none. */
static inline int vtile_counter_info(__u32 slot, int model, struct vtile_counter_info *info)
{
	static const struct vtile_counter_info totals[] = { VTILE_COUNTERS(VTILE_COUNTER_INFO) };
	static const struct vtile_counter_info sm[] = { VTILE_SM_COUNTERS(VTILE_COUNTER_INFO) };
	static const struct vtile_counter_info texel[] = { VTILE_TEXEL_COUNTERS(
		VTILE_COUNTER_INFO) };
	__u32 unit = (slot - VTILE_TOTAL_SLOTS) / VTILE_UNIT_SLOTS;
	__u32 counter = slot % VTILE_UNIT_SLOTS;

	if (slot < VTILE_TOTAL_SLOTS) {
		if (slot >= VTILE_COUNTER_COUNT)
			return 0;
		*info = totals[slot];
	} else if (unit % 3 < 2) {
		if (counter >= VTILE_SM_COUNTER_COUNT)
			return 0;
		*info = sm[counter];
		info->group = "sm";
		info->index = unit / 3 * 2 + unit % 3;
	} else {
		if (counter >= VTILE_TEXEL_COUNTER_COUNT)
			return 0;
		*info = texel[counter];
		info->group = "texel";
		info->index = unit / 3;
	}
	return model || info->source != VTILE_SOURCE_MODEL;
}

#endif /* _VTILE_COUNTERS_H_ */
