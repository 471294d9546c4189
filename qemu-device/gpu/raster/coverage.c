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

/* One lane for each edge. Doubles hold the products exactly, and unlike int64_t they vectorise. */
typedef double vedge __attribute__((vector_size(32)));
typedef int32_t vedge_int __attribute__((vector_size(16)));

/* Blocks of the tile. */
struct block_range {
	int column, row, columns, rows;
};

/* A point x and y subpixels from the range's corner is inside where a * x + b * y + c >= 0. */
struct scan {
	vedge a, b, c;
	vuint step_x[3], step_y[3]; /* a and b of each edge, in all lanes */
	struct block_range range;
	struct vt_fragment_block *out;
	uint64_t allowed;
	uint32_t triangle;
	uint32_t tile_columns;
};

#define SPREAD(vector, n) ((vuint)__builtin_shufflevector(vector, vector, n, n, n, n, n, n, n, n))

vt_inline void set_edges(struct scan *scan, const struct vt_triangle *triangle, int x, int y,
			 bool bottom)
{
	vedge_int xs, ys, a, b, owned;

	memcpy(&xs, triangle->x, sizeof(xs));
	memcpy(&ys, &triangle->x[2], sizeof(ys));
	xs = __builtin_shufflevector(xs, xs, 0, 1, 2, 0);
	ys = __builtin_shufflevector(ys, ys, 1, 2, 3, 1);
	a = ys - __builtin_shufflevector(ys, ys, 1, 2, 0, 1);
	b = __builtin_shufflevector(xs, xs, 1, 2, 0, 1) - xs;
	/* A sample on the edge belongs to the triangle on its right, or failing that, below it. */
	owned = a > ((b > 0) ^ -bottom);

	scan->a = __builtin_convertvector(a, vedge);
	scan->b = __builtin_convertvector(b, vedge);
	scan->c = scan->a * __builtin_convertvector(x * VT_SUBPIXELS - xs, vedge) +
		  scan->b * __builtin_convertvector(y * VT_SUBPIXELS - ys, vedge) +
		  __builtin_convertvector(~owned, vedge);
#pragma GCC unroll 3
	for (int i = 0; i < 3; i++) {
		scan->step_x[i] = (vuint)vint_splat(a[i]);
		scan->step_y[i] = (vuint)vint_splat(b[i]);
	}
}

vt_inline vedge vedge_min(vedge a, vedge b)
{
	return VT_DOUBLE_OP(min_pd, a, b);
}

vt_inline vedge vedge_max(vedge a, vedge b)
{
	return VT_DOUBLE_OP(max_pd, a, b);
}

/*
 * The edge functions @values, divided by VT_SUBPIXELS, rounded down and clamped, in lanes 0, 2
 * and 4. Steps are whole pixels, so the fraction that this drops never changes a sign.
 */
vt_inline vuint to_pixel_units(vedge values)
{
	const vedge limit = { EDGE_LIMIT, EDGE_LIMIT, EDGE_LIMIT, EDGE_LIMIT };

	values = (values - (VT_SUBPIXELS - 1) / 2.0) * (1.0 / VT_SUBPIXELS);
	/* Adding this leaves the nearest integer in the low word. */
	return (vuint)(vedge_min(vedge_max(values, -limit), limit) + 0x1.8p52);
}

/* The edge functions at each sample of the upper half of a block. */
struct half_block {
	vuint values[VTILE_MAX_SAMPLES][3];
};

vt_inline struct half_block first_half_block(const struct scan *scan, vedge corner,
					     unsigned int samples)
{
	static const int sample_x[] = VT_SAMPLE_X, sample_y[] = VT_SAMPLE_Y;
	const vuint odd_x = { 0, ~0u, 0, ~0u, 0, ~0u, 0, ~0u };
	const vuint odd_y = { 0, 0, ~0u, ~0u, 0, 0, ~0u, ~0u };
	const vuint right = { 0, 0, 0, 0, ~0u, ~0u, ~0u, ~0u };
	struct half_block block;

#pragma GCC unroll 4
	for (unsigned int s = 0; s < samples; s++) {
		double dx = (samples == 1 ? 8 : sample_x[s]) * VT_SUBPIXELS / 16.0;
		double dy = (samples == 1 ? 8 : sample_y[s]) * VT_SUBPIXELS / 16.0;
		vuint first = to_pixel_units(corner + (scan->a * dx + scan->b * dy));
		vuint edges[3] = { SPREAD(first, 0), SPREAD(first, 2), SPREAD(first, 4) };

#pragma GCC unroll 3
		for (unsigned int i = 0; i < 3; i++)
			block.values[s][i] = edges[i] + ((scan->step_x[i] & odd_x) +
							 (scan->step_y[i] & odd_y) +
							 (2 * scan->step_x[i] & right));
	}
	return block;
}

vt_inline void move_half_block(struct half_block *block, const vuint steps[3], uint32_t pixels,
			       unsigned int samples)
{
#pragma GCC unroll 12
	for (unsigned int n = 0; n < 3 * samples; n++)
		block->values[n / 3][n % 3] += steps[n % 3] * pixels;
}

/* The samples of the whole block that are inside. */
vt_inline uint64_t block_coverage(const struct scan *scan, struct half_block block,
				  unsigned int samples)
{
	uint64_t outside = 0;

#pragma GCC unroll 2
	for (unsigned int half = 0; half < 2; half++) {
#pragma GCC unroll 4
		for (unsigned int s = 0; s < samples; s++)
			outside |=
				(uint64_t)vint_bits((vint)(block.values[s][0] | block.values[s][1] |
							   block.values[s][2]))
				<< (VT_BLOCK_PIXELS * s + VT_LANES * half);
		move_half_block(&block, scan->step_y, 2, samples);
	}
	return scan->allowed & ~outside;
}

/* The second word of a struct vt_fragment_block, which is linear in the column and the row. */
vt_inline uint64_t place_of(const struct scan *scan, uint64_t column, uint64_t row)
{
	return (column | row << 8 | (row * scan->tile_columns + column) << 16) << 32;
}

vt_inline void emit(struct scan *scan, uint64_t place, uint64_t mask)
{
	_Static_assert(offsetof(struct vt_fragment_block, column) == 12 &&
		       offsetof(struct vt_fragment_block, index) == 14);
	place += scan->triangle;
	scan->out->mask = mask;
	memcpy(&scan->out->triangle, &place, sizeof(place));
	scan->out += mask != 0;
}

/*
 * Scans @range, which is at most REACH each way and has the edge functions @corner. The loops
 * run over @columns and @rows, which may be more: constants save the mispredicted exits.
 */
vt_inline void scan_blocks(struct scan *scan, struct block_range range, vedge corner, int columns,
			   int rows, unsigned int samples)
{
	struct half_block first = first_half_block(scan, corner, samples);
	uint64_t place = place_of(scan, range.column, range.row);

	for (int row = 0; row < rows; row++) {
		struct half_block block = first;

		for (int column = 0; column < columns; column++) {
			uint64_t wanted = -(uint64_t)((column < range.columns) &
						      (row < range.rows));

			emit(scan, place + column * place_of(scan, 1, 0),
			     block_coverage(scan, block, samples) & wanted);
			move_half_block(&block, scan->step_x, VT_BLOCK_SIZE, samples);
		}
		move_half_block(&first, scan->step_y, VT_BLOCK_SIZE, samples);
		place += place_of(scan, 0, 1);
	}
}

#define BLOCK_SUBPIXELS (VT_BLOCK_SIZE * VT_SUBPIXELS)

/* The greatest value of each edge function over blocks from the first, with @pick as vedge_max. */
vt_inline vedge extreme(const struct scan *scan, vedge (*pick)(vedge, vedge), int columns, int rows)
{
	const vedge zero = { 0 };

	return scan->c + pick(scan->a, zero) * (double)(columns * BLOCK_SUBPIXELS) +
	       pick(scan->b, zero) * (double)(rows * BLOCK_SUBPIXELS);
}

/* Scans in each row only the blocks that the sloping edges may let in. */
vt_inline void scan_spans(struct scan *scan, unsigned int samples)
{
	const struct block_range range = scan->range;
	const vedge zero = { 0 };
	/* No sample lies on a block's outline, and that slack is far more than the rounding. */
	vedge crossing = extreme(scan, vedge_max, 1, 1) / (scan->a * -BLOCK_SUBPIXELS);
	vedge slope = -scan->b / scan->a;
	vint left = (vint)(scan->a > 0), right = (vint)(scan->a < 0);

	for (int row = 0; row < range.rows; row++) {
		vint at = (vint)(crossing + slope * (double)row);
		vedge firsts = (vedge)(at & left);
		vedge lasts = (vedge)vint_select(right, at, (vint)(zero + INFINITY));
		double first = MAX(MAX(firsts[0], firsts[1]), MAX(firsts[2], 0.0));
		double last = MIN(MIN(lasts[0], lasts[1]), MIN(lasts[2], range.columns - 1.0));

		if (first > last)
			continue;
		for (int column = (int)ceil(first); column <= (int)last; column += REACH) {
			struct block_range span = { range.column + column, range.row + row,
						    MIN((int)last + 1 - column, REACH), 1 };

			scan_blocks(scan, span,
				    scan->c + scan->a * (double)(column * BLOCK_SUBPIXELS) +
					    scan->b * (double)(row * BLOCK_SUBPIXELS),
				    span.columns, 1, samples);
		}
	}
}

vt_inline void scan_large(struct scan *scan, unsigned int samples)
{
	const struct block_range range = scan->range;

	if (vint_bits((vint)(extreme(scan, vedge_max, range.columns, range.rows) < 0)))
		return;
	if (vint_bits((vint)(extreme(scan, vedge_min, range.columns, range.rows) < 0))) {
		scan_spans(scan, samples);
		return;
	}
	for (int row = range.row; row < range.row + range.rows; row++) {
		uint64_t place = place_of(scan, range.column, row);

		for (int column = 0; column < range.columns; column++)
			emit(scan, place + column * place_of(scan, 1, 0), scan->allowed);
	}
}

/* The samples of a block that lie within @box. */
static uint64_t box_mask(const struct vt_raster *raster, struct vt_box box, int column, int row)
{
	static const uint16_t left_of[] = { 0, 0x0505, 0x0f0f, 0x5f5f, 0xffff };
	static const uint16_t above[] = { 0, 0x0033, 0x00ff, 0x33ff, 0xffff };
	int x = raster->area.x0 + column * VT_BLOCK_SIZE, y = raster->area.y0 + row * VT_BLOCK_SIZE;

	return vt_each_sample(left_of[MIN(box.x1 - x, 4)] & ~left_of[MAX(box.x0 - x, 0)] &
			      above[MIN(box.y1 - y, 4)] & ~above[MAX(box.y0 - y, 0)]);
}

/* Cuts the blocks from @first to @end down to @box, and returns their new end. */
static struct vt_fragment_block *scissor(const struct vt_raster *raster, struct vt_box box,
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

vt_inline uint32_t cover(const struct vt_raster *raster, uint32_t offset, unsigned int samples)
{
	const struct vt_triangle *triangle = vt_triangle_at(raster->pass->arena, offset);
	struct vt_fragment_block *first = raster->pending + raster->pending_count;
	struct vt_box box = triangle->box, area = raster->area;
	int x = MAX(box.x0 & -VT_BLOCK_SIZE, area.x0), y = MAX(box.y0 & -VT_BLOCK_SIZE, area.y0);
	struct block_range range = { (x - area.x0) >> 2, (y - area.y0) >> 2,
				     (MIN(box.x1, area.x1) - x + 3) >> 2,
				     (MIN(box.y1, area.y1) - y + 3) >> 2 };
	struct scan scan;

	scan.range = range;
	scan.out = first;
	scan.allowed = raster->allowed_samples;
	scan.triangle = offset;
	scan.tile_columns = raster->tile.columns;
	set_edges(&scan, triangle, x, y, raster->bottom_edge);

	if (samples == 1 && (range.columns <= 2) & (range.rows <= 2))
		scan_blocks(&scan, range, scan.c, 2, 2, samples);
	else if ((range.columns <= NARROW) & (range.rows <= REACH))
		scan_blocks(&scan, range, scan.c, samples == 1 ? NARROW : range.columns, range.rows,
			    samples);
	else
		scan_large(&scan, samples);
	if (raster->scissored)
		scan.out = scissor(raster, box, first, scan.out);
	return (uint32_t)(scan.out - first);
}

uint32_t VT_SIMD(vt_cover_triangle)(const struct vt_raster *raster, uint32_t offset)
{
	return raster->pass->samples == 1 ? cover(raster, offset, 1) :
					    cover(raster, offset, VTILE_MAX_SAMPLES);
}
