// SPDX-License-Identifier: MIT
#include "gpu/geometry/bins.h"

#include <string.h>

#include "gpu/util.h"

#define MIN_BIN_SIZE 32
#define MAX_BINS_PER_TRIANGLE 16

/* Enough for exact quotients of coordinates below 2^14 by sizes up to 2^10. */
#define RECIPROCAL_BITS 24

/* Bins, counted from the chunk's first. */
struct bin_range {
	uint32_t first, columns, rows;
};

static uint32_t reciprocal_of_bin(uint32_t tile_size)
{
	return DIV_ROUND_UP(1u << RECIPROCAL_BITS, ALIGN_UP(MIN_BIN_SIZE, tile_size));
}

struct vt_bin_grid vt_bin_grid(uint32_t tile_width, uint32_t tile_height)
{
	return (struct vt_bin_grid){ reciprocal_of_bin(tile_width),
				     reciprocal_of_bin(tile_height) };
}

static inline uint32_t bin_of(int pixel, uint32_t reciprocal)
{
	return (uint32_t)((uint64_t)pixel * reciprocal >> RECIPROCAL_BITS);
}

static inline struct bin_range find_range(const struct vt_bins *bins, struct vt_bin_grid grid,
					  struct vt_box box)
{
	uint32_t column = bin_of(box.x0, grid.x_reciprocal);
	uint32_t row = bin_of(box.y0, grid.y_reciprocal);

	return (struct bin_range){
		.first = (row - bins->first_row) * bins->columns + column - bins->first_column,
		.columns = bin_of(box.x1 - 1, grid.x_reciprocal) - column + 1,
		.rows = bin_of(box.y1 - 1, grid.y_reciprocal) - row + 1,
	};
}

static inline bool is_wide(struct bin_range range)
{
	return range.columns * range.rows > MAX_BINS_PER_TRIANGLE;
}

/* Moves the cursor of each bin in @range on by one, first writing @offset if there are @entries. */
static inline void add_to_range(uint32_t *cursors, uint32_t columns, struct bin_range range,
				uint32_t *entries, uint32_t offset)
{
	for (uint32_t row = 0; row < range.rows; row++) {
		for (uint32_t column = 0; column < range.columns; column++) {
			uint32_t place = cursors[range.first + row * columns + column]++;

			if (entries)
				entries[place] = offset;
		}
	}
}

/* Sets the box and the bins that it overlaps, and returns their number. */
static uint32_t find_bounds(struct vt_bins *bins, struct vt_bin_grid grid,
			    const struct vt_box *boxes, uint32_t count)
{
	struct vt_box all = boxes[0];
	struct bin_range range;

	for (uint32_t i = 1; i < count; i++)
		all = (struct vt_box){ MIN(all.x0, boxes[i].x0), MIN(all.y0, boxes[i].y0),
				       MAX(all.x1, boxes[i].x1), MAX(all.y1, boxes[i].y1) };
	range = find_range(bins, grid, all);
	bins->box = all;
	bins->first_column = bin_of(all.x0, grid.x_reciprocal);
	bins->first_row = bin_of(all.y0, grid.y_reciprocal);
	bins->columns = range.columns;
	return range.columns * range.rows;
}

/* A counting sort. Each bin's count, then its cursor, is kept one place above its start. */
bool vt_bins_build(struct vt_bins *result, struct vt_bin_grid grid, struct vt_slab *slab,
		   const struct vt_box *boxes, const uint32_t *offsets, uint32_t count)
{
	struct vt_bins bins = { 0 };
	struct vt_wide_triangle *wide;
	uint32_t *starts, *entries;
	uint32_t bin_count, total = 0;

	*result = bins;
	if (!count)
		return true;

	bin_count = find_bounds(&bins, grid, boxes, count);
	starts = vt_slab_alloc(slab, (bin_count + 1) * sizeof(*starts));
	if (!starts)
		return false;
	memset(starts, 0, (bin_count + 1) * sizeof(*starts));
	for (uint32_t i = 0; i < count; i++) {
		struct bin_range range = find_range(&bins, grid, boxes[i]);

		if (is_wide(range))
			bins.wide_count++;
		else
			add_to_range(starts + 1, bins.columns, range, NULL, 0);
	}
	for (uint32_t bin = 1; bin <= bin_count; bin++) {
		uint32_t length = starts[bin];

		starts[bin] = total;
		total += length;
	}

	entries = vt_slab_alloc(slab, total * sizeof(*entries));
	wide = vt_slab_alloc(slab, bins.wide_count * sizeof(*wide));
	if (!entries || !wide)
		return false;
	bins.starts = starts;
	bins.entries = entries;
	bins.wide = wide;
	for (uint32_t i = 0; i < count; i++) {
		struct bin_range range = find_range(&bins, grid, boxes[i]);

		if (is_wide(range))
			*wide++ = (struct vt_wide_triangle){ boxes[i], offsets[i] };
		else
			add_to_range(starts + 1, bins.columns, range, entries, offsets[i]);
	}
	*result = bins;
	return true;
}

const uint32_t *vt_bins_find(const struct vt_bins *bins, struct vt_bin_grid grid,
			     struct vt_box tile, uint32_t *buffer, uint32_t *count)
{
	uint32_t bin = find_range(bins, grid, tile).first;
	const uint32_t *entry = bins->entries + bins->starts[bin];
	const uint32_t *end = bins->entries + bins->starts[bin + 1];
	uint32_t merged = 0;

	for (uint32_t i = 0; i < bins->wide_count; i++) {
		if (!vt_boxes_overlap(bins->wide[i].box, tile))
			continue;
		while (entry < end && *entry < bins->wide[i].offset)
			buffer[merged++] = *entry++;
		buffer[merged++] = bins->wide[i].offset;
	}

	*count = merged + (uint32_t)(end - entry);
	if (!merged)
		return entry;
	memcpy(buffer + merged, entry, (end - entry) * sizeof(*entry));
	return buffer;
}
