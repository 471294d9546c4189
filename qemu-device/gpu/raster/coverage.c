// SPDX-License-Identifier: MIT

/* Finds the samples that a triangle covers, exactly, from integer edge functions. */

#include <math.h>

#include "gpu/raster/raster.h"
#include "gpu/util.h"

/*
 * The guard band keeps |a| and |b| within 2^23. So over this many blocks each way an edge
 * function changes by less than 2^30, and a value clamped to that keeps its sign in 32 bits.
 */
#define REACH 16
#define EDGE_LIMIT ((1 << 30) - 1)

/* Up to this many columns, testing every block costs less than finding each row's span. */
#define NARROW 4

/* A sample is inside where c + a * x + b * y >= 0, with x and y in pixels from the first block. */
struct edge {
	int32_t a, b;
	int64_t c; /* for sample 0 */
	int32_t sample_offset[VTILE_MAX_SAMPLES];
};

/* Blocks of the tile. */
struct block_range {
	int column, row, columns, rows;
};

struct scan {
	struct edge edges[3];
	struct block_range range;
	struct vt_fragment_block *out;
	const struct vt_raster *raster;
	uint32_t triangle;
};

vt_inline struct edge make_edge(const struct vt_triangle *triangle, unsigned int from,
				unsigned int to, int x, int y, bool bottom, unsigned int samples)
{
	static const int sample_x[] = VT_SAMPLE_X, sample_y[] = VT_SAMPLE_Y;
	struct edge edge = {
		.a = triangle->y[from] - triangle->y[to],
		.b = triangle->x[to] - triangle->x[from],
	};
	/* A sample on the edge belongs to the triangle on its right, or failing that, below it. */
	bool owned = 2 * edge.a + ((edge.b > 0) ^ bottom) > 0;
	int64_t corner = (int64_t)edge.a * (x * VT_SUBPIXELS - triangle->x[from]) +
			 (int64_t)edge.b * (y * VT_SUBPIXELS - triangle->y[from]) - !owned;

#pragma GCC unroll 4
	for (unsigned int s = 0; s < samples; s++) {
		int64_t dx = (samples == 1 ? 8 : sample_x[s]) * VT_SUBPIXELS / 16;
		int64_t dy = (samples == 1 ? 8 : sample_y[s]) * VT_SUBPIXELS / 16;
		/* Steps are whole pixels, so the fraction that this drops never changes a sign. */
		int64_t c = (corner + edge.a * dx + edge.b * dy) >> VT_SUBPIXEL_BITS;

		if (s == 0)
			edge.c = c;
		edge.sample_offset[s] = (int32_t)(c - edge.c);
	}
	return edge;
}

/* The samples of a block that lie within @box. */
static uint64_t box_mask(const struct vt_raster *raster, const struct vt_box *box, int column,
			 int row)
{
	static const uint16_t left_of[] = { 0, 0x0505, 0x0f0f, 0x5f5f, 0xffff };
	static const uint16_t above[] = { 0, 0x0033, 0x00ff, 0x33ff, 0xffff };
	int x = raster->area.x0 + column * VT_BLOCK_SIZE, y = raster->area.y0 + row * VT_BLOCK_SIZE;

	return vt_each_sample(left_of[MIN(box->x1 - x, 4)] & ~left_of[MAX(box->x0 - x, 0)] &
			      above[MIN(box->y1 - y, 4)] & ~above[MAX(box->y0 - y, 0)]);
}

vt_inline void emit(struct scan *scan, int column, int row, uint32_t columns, uint64_t mask)
{
	*scan->out = (struct vt_fragment_block){
		.mask = mask,
		.triangle = scan->triangle,
		.column = (uint8_t)column,
		.row = (uint8_t)row,
		.index = (uint16_t)(row * columns + column),
	};
	scan->out += mask != 0;
}

/* @values are the edge functions in the upper half of a block. */
vt_inline uint64_t block_coverage(const struct edge edges[3], const vuint values[3],
				  unsigned int samples)
{
	uint64_t outside = 0;

#pragma GCC unroll 4
	for (unsigned int s = 0; s < samples; s++) {
		vuint upper = { 0 }, lower = { 0 };

#pragma GCC unroll 3
		for (unsigned int i = 0; i < 3; i++) {
			vuint value = values[i] + (uint32_t)edges[i].sample_offset[s];

			upper |= value;
			lower |= value + (uint32_t)(2 * edges[i].b);
		}
		outside |= (uint64_t)(vint_bits((vint)upper) | vint_bits((vint)lower) << 8)
			   << VT_BLOCK_PIXELS * s;
	}
	return ~outside;
}

/* @range is at most REACH each way. */
vt_inline void scan_blocks(struct scan *scan, struct block_range range, unsigned int samples)
{
	const vint lane_x = { 0, 1, 0, 1, 2, 3, 2, 3 }, lane_y = { 0, 0, 1, 1, 0, 0, 1, 1 };
	const struct edge *edges = scan->edges;
	uint64_t allowed = scan->raster->allowed_samples;
	uint32_t columns = scan->raster->tile.columns;
	vuint row_values[3];

#pragma GCC unroll 3
	for (unsigned int i = 0; i < 3; i++) {
		int64_t c = edges[i].c +
			    (int64_t)edges[i].a * VT_BLOCK_SIZE *
				    (range.column - scan->range.column) +
			    (int64_t)edges[i].b * VT_BLOCK_SIZE * (range.row - scan->range.row);

		row_values[i] = (vuint)((int32_t)CLAMP(c, -EDGE_LIMIT, EDGE_LIMIT) +
					edges[i].a * lane_x + (edges[i].b & -lane_y));
	}

	for (int row = range.row; row < range.row + range.rows; row++) {
		vuint values[3] = { row_values[0], row_values[1], row_values[2] };

		for (int column = range.column; column < range.column + range.columns; column++) {
			emit(scan, column, row, columns,
			     block_coverage(edges, values, samples) & allowed);
#pragma GCC unroll 3
			for (unsigned int i = 0; i < 3; i++)
				values[i] += (uint32_t)(VT_BLOCK_SIZE * edges[i].a);
		}
#pragma GCC unroll 3
		for (unsigned int i = 0; i < 3; i++)
			row_values[i] += (uint32_t)(VT_BLOCK_SIZE * edges[i].b);
	}
}

/* Bounds on the edge function over @width by @height pixels from the first, for any sample. */
vt_inline int64_t greatest_value(const struct edge *edge, int64_t width, int64_t height)
{
	return edge->c + MAX(edge->a * width, -edge->a) + MAX(edge->b * height, -edge->b);
}

vt_inline int64_t least_value(const struct edge *edge, int64_t width, int64_t height)
{
	return edge->c + MIN(edge->a * width, -edge->a) + MIN(edge->b * height, -edge->b);
}

/* Scans in each row only the blocks that the sloping edges may let in. */
vt_inline void scan_spans(struct scan *scan, unsigned int samples)
{
	const struct block_range range = scan->range;
	double crossing[3], slope[3]; /* in blocks */

	for (unsigned int i = 0; i < 3; i++) {
		const struct edge *edge = &scan->edges[i];
		double scale = edge->a ? -1.0 / edge->a : 0;

		crossing[i] = (double)greatest_value(edge, VT_BLOCK_SIZE, VT_BLOCK_SIZE) * scale /
			      VT_BLOCK_SIZE;
		slope[i] = edge->b * scale;
	}

	for (int row = 0; row < range.rows; row++) {
		double first = 0, last = range.columns - 1;

		/* The bound has a pixel's slack, which is far more than the rounding here. */
#pragma GCC unroll 3
		for (unsigned int i = 0; i < 3; i++) {
			double at = crossing[i] + slope[i] * row;

			if (scan->edges[i].a > 0)
				first = MAX(first, at);
			else if (scan->edges[i].a < 0)
				last = MIN(last, at);
		}
		if (first > last)
			continue;
		for (int column = (int)ceil(first); column <= (int)last; column += REACH)
			scan_blocks(scan,
				    (struct block_range){ range.column + column, range.row + row,
							  MIN((int)last + 1 - column, REACH), 1 },
				    samples);
	}
}

vt_inline void scan_large(struct scan *scan, unsigned int samples)
{
	const struct block_range range = scan->range;
	int width = range.columns * VT_BLOCK_SIZE, height = range.rows * VT_BLOCK_SIZE;
	uint64_t allowed = scan->raster->allowed_samples;
	uint32_t columns = scan->raster->tile.columns;
	bool inside = true;

	for (unsigned int i = 0; i < 3; i++) {
		if (greatest_value(&scan->edges[i], width, height) < 0)
			return;
		inside &= least_value(&scan->edges[i], width, height) > 0;
	}
	if (!inside) {
		scan_spans(scan, samples);
		return;
	}
	for (int row = range.row; row < range.row + range.rows; row++)
		for (int column = range.column; column < range.column + range.columns; column++)
			emit(scan, column, row, columns, allowed);
}

/* Cuts the blocks from @first to @end down to @box, and returns their new end. */
static struct vt_fragment_block *scissor(const struct vt_raster *raster, const struct vt_box *box,
					 struct vt_fragment_block *first,
					 const struct vt_fragment_block *end)
{
	for (const struct vt_fragment_block *block = first; block < end; block++) {
		*first = *block;
		first->mask &= box_mask(raster, box, first->column, first->row);
		first += first->mask != 0;
	}
	return first;
}

vt_inline void cover(struct vt_raster *raster, uint32_t offset, const struct vt_box *box,
		     unsigned int samples)
{
	const struct vt_triangle *triangle = vt_triangle_at(raster->pass->arena, offset);
	bool bottom = raster->draw->pipeline->raster.flags & VTILE_RASTER_BOTTOM_EDGE;
	struct vt_fragment_block *first = raster->pending + raster->pending_count;
	int x = box->x0 & -VT_BLOCK_SIZE, y = box->y0 & -VT_BLOCK_SIZE;
	struct scan scan = {
		.edges = { make_edge(triangle, 0, 1, x, y, bottom, samples),
			   make_edge(triangle, 1, 2, x, y, bottom, samples),
			   make_edge(triangle, 2, 0, x, y, bottom, samples) },
		.range = { (x - raster->area.x0) >> 2, (y - raster->area.y0) >> 2,
			   (box->x1 - x + 3) >> 2, (box->y1 - y + 3) >> 2 },
		.out = first,
		.raster = raster,
		.triangle = offset,
	};

	if (scan.range.columns <= NARROW && scan.range.rows <= REACH)
		scan_blocks(&scan, scan.range, samples);
	else
		scan_large(&scan, samples);
	if (raster->scissored)
		scan.out = scissor(raster, box, first, scan.out);

	raster->pending_count += (uint32_t)(scan.out - first);
	raster->covered_count += (uint32_t)(scan.out - first);
}

void VT_SIMD(vt_cover_triangle)(struct vt_raster *raster, uint32_t offset, const struct vt_box *box)
{
	if (raster->pass->samples == 1)
		cover(raster, offset, box, 1);
	else
		cover(raster, offset, box, VTILE_MAX_SAMPLES);
}
