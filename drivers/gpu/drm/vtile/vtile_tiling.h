/* SPDX-License-Identifier: GPL-2.0 OR MIT */
#ifndef VTILE_TILING_H
#define VTILE_TILING_H

#include <drm/vtile_counters.h>
#include <drm/vtile_drm.h>

#include "vtile_params.h"

/**
 * struct vtile_tile_limits - What the device says about its tiles.
 * @portion: Bytes of the L2 that hold cache tiles.
 * @columns: Raster tiles across a cache tile.
 * @rows: Raster tiles down a cache tile.
 * @raster_min: Least side of a raster tile; every side is a multiple of it.
 * @raster_max: Greatest side of a raster tile.
 */
struct vtile_tile_limits {
	__u32 portion;
	__u32 columns;
	__u32 rows;
	__u32 raster_min;
	__u32 raster_max;
};

/**
 * struct vtile_target_key - What makes two targets the same.
 * @buffer: A number that no other buffer ever has. Handles are reused, so they will not do.
 * @offset: Where the surface starts in the buffer.
 * @format: An enum vtile_format.
 */
struct vtile_target_key {
	__u64 buffer;
	__u32 offset;
	__u32 format;
};

/**
 * struct vtile_target_set - The targets of a pass. Zeroed, it is empty.
 * @count: How many.
 * @samples: The sample count, which they share.
 * @bytes_per_pixel: The sum of their formats' sizes.
 * @keys: The targets, in no order.
 */
struct vtile_target_set {
	__u32 count;
	__u32 samples;
	__u32 bytes_per_pixel;
	struct vtile_target_key keys[DRM_VTILE_MAX_TARGETS];
};

/**
 * struct vtile_tiling - A context's targets and tile size.
 * @bound: The targets of its last job that had any.
 * @values: The inputs and the result of its last sizing, by enum vtile_tiling_field.
 */
struct vtile_tiling {
	struct vtile_target_set bound;
	__u64 values[VTILE_TILING_COUNT];
};

/**
 * enum vtile_rebind - What a job's targets did to the tile size.
 * @VTILE_REBIND_NONE: The job has no targets, or the same as before.
 * @VTILE_REBIND_KEPT: They are a smaller subset of those before, so the size stays.
 * @VTILE_REBIND_RESIZED: The size was computed again.
 */
enum vtile_rebind {
	VTILE_REBIND_NONE,
	VTILE_REBIND_KEPT,
	VTILE_REBIND_RESIZED,
};

int vtile_target_set_add(struct vtile_target_set *set, const struct drm_vtile_target *target,
			 __u64 buffer, __u64 buffer_size);

void vtile_tiling_init(struct vtile_tiling *tiling, const struct vtile_tile_limits *limits,
		       const struct vtile_params *params);
enum vtile_rebind vtile_tiling_bind(struct vtile_tiling *tiling, const struct vtile_target_set *set,
				    const struct vtile_tile_limits *limits,
				    const struct vtile_params *params);

#endif /* VTILE_TILING_H */
