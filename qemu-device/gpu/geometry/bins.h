/* SPDX-License-Identifier: MIT */
#ifndef VT_GEOMETRY_BINS_H
#define VT_GEOMETRY_BINS_H

/* Finding a raster tile's triangles. These are the host's lists; the model keeps its own. */

#include "gpu/geometry/triangle.h"
#include "gpu/runtime/arena.h"

/* A bin is a whole number of raster tiles. */
struct vt_bin_grid {
	uint32_t x_reciprocal, y_reciprocal; /* of its size, as fractions of 2^24 */
};

struct vt_bin_grid vt_bin_grid(uint32_t tile_width, uint32_t tile_height);

/* One chunk's triangles, as arena offsets. These rise, so they also give the primitive order. */
struct vt_bins {
	struct vt_box box; /* of all the triangles; empty if there are none */
	uint32_t first_column, first_row, columns; /* of the bins that it overlaps */
	const uint32_t *starts; /* of each bin's entries, and their end */
	const uint32_t *entries;

	/* Triangles over many bins are listed once, which bounds the memory for each. */
	const struct vt_wide_triangle {
		struct vt_box box;
		uint32_t offset;
	} *wide;
	uint32_t wide_count;
};

bool vt_bins_build(struct vt_bins *bins, struct vt_bin_grid grid, struct vt_slab *slab,
		   const struct vt_box *boxes, const uint32_t *offsets, uint32_t count);

/*
 * The triangles that may overlap raster tile @tile, in order. If they are not in one list
 * already, they are merged into @buffer, which has room for a whole chunk.
 */
const uint32_t *vt_bins_find(const struct vt_bins *bins, struct vt_bin_grid grid,
			     struct vt_box tile, uint32_t *buffer, uint32_t *count);

static inline bool vt_boxes_overlap(struct vt_box a, struct vt_box b)
{
	return (a.x0 < b.x1) & (b.x0 < a.x1) & (a.y0 < b.y1) & (b.y0 < a.y1);
}

#endif /* VT_GEOMETRY_BINS_H */
