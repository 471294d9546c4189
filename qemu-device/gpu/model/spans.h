/* SPDX-License-Identifier: MIT */
#ifndef VT_MODEL_SPANS_H
#define VT_MODEL_SPANS_H

/* Walks the lines that hold a rectangle of a surface, in runs, each line once. */

#include <vtile/packets.h>

#include "gpu/model/units.h"
#include "gpu/util.h"

struct vt_spans {
	uint32_t first, end; /* the current run of lines */
	uint64_t address, bytes; /* of the next row of pixels, or of blocks */
	uint32_t stride, rows;
};

/* In a tiled surface the rectangle grows to whole blocks. It must not be empty. */
static inline struct vt_spans vt_spans(const struct vtile_surface *surface, uint32_t samples,
				       uint32_t x, uint32_t y, uint32_t width, uint32_t height)
{
	uint32_t bytes = vtile_format_info(surface->format)->bytes * samples;
	uint32_t side = surface->layout == VTILE_LAYOUT_TILED ? 4 : 1;

	return (struct vt_spans){
		.address = surface->address + vtile_pixel_offset(surface->layout, surface->stride,
								 bytes, x - x % side, y - y % side),
		.bytes = vtile_min_stride(surface->layout, bytes, width + x % side),
		.stride = surface->stride,
		.rows = DIV_ROUND_UP((uint64_t)height + y % side, side),
	};
}

static inline bool vt_spans_next(struct vt_spans *spans)
{
	while (spans->rows) {
		spans->first = MAX(spans->address >> VT_LINE_SHIFT, spans->end);
		spans->end = DIV_ROUND_UP(spans->address + spans->bytes, VT_LINE_SIZE);
		spans->address += spans->stride;
		spans->rows--;
		if (spans->first < spans->end)
			return true;
	}
	return false;
}

#endif /* VT_MODEL_SPANS_H */
