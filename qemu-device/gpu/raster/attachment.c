// SPDX-License-Identifier: MIT

/* Moves a tile's pixels between its planes and the attachments' surfaces. */

#include "gpu/raster/raster.h"
#include "gpu/util.h"

/* A surface from the tile's first pixel on. Its pixels are @planes values of @size bytes. */
struct view {
	uint8_t *first;
	size_t pixel_row, block_row, block_column; /* bytes to the next */
	unsigned int planes, size;
};

static struct view make_view(const struct vt_raster *raster, const struct vtile_surface *surface,
			     unsigned int samples)
{
	unsigned int bytes = vtile_format_info(surface->format)->bytes;
	uint32_t pixel = bytes * samples, layout = surface->layout, stride = surface->stride;

	return (struct view){
		.first = raster->pass->memory + surface->address +
			 vtile_pixel_offset(layout, stride, pixel, raster->tile.x, raster->tile.y),
		.pixel_row = vtile_pixel_offset(layout, stride, pixel, 0, 1),
		.block_row = vtile_pixel_offset(layout, stride, pixel, 0, VT_BLOCK_SIZE),
		.block_column = vtile_pixel_offset(layout, stride, pixel, VT_BLOCK_SIZE, 0),
		.planes = samples * vt_format_words(surface->format),
		.size = MIN(bytes, 4),
	};
}

/* Any format, and the blocks that the pass's edge cuts. */
vt_inline void move_pixels(const struct view *view, uint32_t *block, uint8_t *memory,
			   unsigned int width, unsigned int height, unsigned int size, bool store)
{
	if (!store)
		memset(block, 0, sizeof(*block) * VT_BLOCK_PIXELS * view->planes);
	for (unsigned int y = 0; y < height; y++) {
		uint8_t *value = memory + y * view->pixel_row;

		for (unsigned int x = 0; x < width; x++) {
			uint32_t *word = block + (8 * (y / 2) + 4 * (x / 2) + 2 * (y % 2) + x % 2);

			for (unsigned int plane = 0; plane < view->planes; plane++) {
				memcpy(store ? (void *)value : word, store ? (void *)word : value,
				       size);
				word += VT_BLOCK_PIXELS;
				value += size;
			}
		}
	}
}

/* The next three move two quads, which are the rows at @upper and @lower. */
vt_inline void move_one_plane(uint32_t *words, uint8_t *upper, uint8_t *lower, bool store)
{
	vint value = store ? vint_load(words) : vint_load_halves(upper, lower);

	value = __builtin_shufflevector(value, value, 0, 1, 4, 5, 2, 3, 6, 7);
	if (store)
		vint_store_halves(upper, lower, value);
	else
		vint_store(words, value);
}

vt_inline void move_two_planes(uint32_t *words, uint8_t *upper, uint8_t *lower, bool store)
{
	vint a = vint_load(store ? (void *)words : upper);
	vint b = vint_load(store ? (void *)(words + VT_BLOCK_PIXELS) : lower);

	if (store) {
		vint_store(upper, VT_INT_OP(unpacklo_epi32, a, b));
		vint_store(lower, VT_INT_OP(unpackhi_epi32, a, b));
	} else {
		vint_store(words, __builtin_shufflevector(a, b, 0, 2, 8, 10, 4, 6, 12, 14));
		vint_store(words + VT_BLOCK_PIXELS,
			   __builtin_shufflevector(a, b, 1, 3, 9, 11, 5, 7, 13, 15));
	}
}

vt_inline void move_four_planes(uint32_t *words, uint8_t *upper, uint8_t *lower, size_t pixel,
				bool store)
{
	uint8_t *left_quad[4] = { upper, upper + pixel, lower, lower + pixel };
	vint rows[4];

#pragma GCC unroll 4
	for (size_t i = 0; i < 4; i++)
		rows[i] = store ? vint_load(words + i * VT_BLOCK_PIXELS) :
				  vint_load_halves(left_quad[i], left_quad[i] + 2 * pixel);
	vint_transpose4(rows);
#pragma GCC unroll 4
	for (size_t i = 0; i < 4; i++) {
		if (store)
			vint_store_halves(left_quad[i], left_quad[i] + 2 * pixel, rows[i]);
		else
			vint_store(words + i * VT_BLOCK_PIXELS, rows[i]);
	}
}

/* A row of whole blocks of 32-bit words. */
vt_inline void move_blocks(const struct view *view, uint32_t *block, uint8_t *memory,
			   unsigned int count, size_t planes, bool store)
{
	size_t pixel_row = view->pixel_row, block_column = view->block_column;

	for (; count; count--, block += planes * VT_BLOCK_PIXELS, memory += block_column) {
#pragma GCC unroll 2
		for (size_t half = 0; half < 2; half++) {
			uint32_t *words = block + half * VT_LANES;
			uint8_t *upper = memory + 2 * half * pixel_row, *lower = upper + pixel_row;

			if (planes == 1)
				move_one_plane(words, upper, lower, store);
			else if (planes == 2)
				move_two_planes(words, upper, lower, store);
			for (size_t plane = 0; plane + 4 <= planes; plane += 4)
				move_four_planes(words + plane * VT_BLOCK_PIXELS, upper + 4 * plane,
						 lower + 4 * plane, 4 * planes, store);
		}
	}
}

vt_inline void move_tile(const struct vt_raster *raster, const struct view *view, uint32_t *blocks,
			 bool store)
{
	unsigned int width = raster->area.x1 - raster->area.x0;
	unsigned int height = raster->area.y1 - raster->area.y0;
	size_t block_words = (size_t)view->planes * VT_BLOCK_PIXELS;
	size_t columns = raster->tile.columns;

	for (size_t row = 0; row < raster->tile.rows; row++, blocks += columns * block_words) {
		uint8_t *memory = view->first + row * view->block_row;
		unsigned int rows = MIN(height - row * VT_BLOCK_SIZE, VT_BLOCK_SIZE);
		unsigned int whole = rows == VT_BLOCK_SIZE && view->size == 4 ?
					     width / VT_BLOCK_SIZE :
					     0;

		if (view->planes == 1)
			move_blocks(view, blocks, memory, whole, 1, store);
		else
			move_blocks(view, blocks, memory, whole, view->planes, store);

		for (size_t column = whole; column < columns; column++) {
			unsigned int left = MIN(width - column * VT_BLOCK_SIZE, VT_BLOCK_SIZE);
			uint32_t *block = blocks + column * block_words;
			uint8_t *pixels = memory + column * view->block_column;

			if (view->size == 1)
				move_pixels(view, block, pixels, left, rows, 1, store);
			else if (view->size == 2)
				move_pixels(view, block, pixels, left, rows, 2, store);
			else
				move_pixels(view, block, pixels, left, rows, 4, store);
		}
	}
}

static void clear_blocks(uint32_t *blocks, size_t count, const uint32_t *value, size_t words)
{
	for (size_t word = 0; word < words; word++) {
		vint plane = vint_splat((int32_t)value[word]);

		for (size_t i = word; i < count * words; i += words) {
			vint_store(blocks + i * VT_BLOCK_PIXELS, plane);
			vint_store(blocks + i * VT_BLOCK_PIXELS + VT_LANES, plane);
		}
	}
}

void VT_SIMD(vt_load_tile)(struct vt_raster *raster, uint32_t attachments)
{
	const struct vt_pass *pass = raster->pass;
	const struct vt_tile *tile = &raster->tile;

	for_each_bit(i, attachments & raster->attachments & ~raster->loaded) {
		const struct vtile_attachment *attachment = &pass->attachments[i];

		if (attachment->load == VTILE_LOAD_CLEAR) {
			clear_blocks(tile->blocks[i],
				     (size_t)tile->columns * tile->rows * pass->samples,
				     pass->clear_words[i],
				     vt_format_words(attachment->surface.format));
		} else {
			struct view view = make_view(raster, &attachment->surface, pass->samples);

			move_tile(raster, &view, tile->blocks[i], false);
		}
	}
	raster->loaded |= attachments;
}

static void store_blocks(const struct vt_raster *raster, const struct vtile_surface *surface,
			 unsigned int samples, uint32_t *blocks)
{
	struct view view = make_view(raster, surface, samples);

	move_tile(raster, &view, blocks, true);
}

void VT_SIMD(vt_store_tile)(struct vt_raster *raster)
{
	const struct vt_pass *pass = raster->pass;
	const struct vt_tile *tile = &raster->tile;

	for_each_bit(i, raster->attachments) {
		const struct vtile_attachment *attachment = &pass->attachments[i];
		bool changed = raster->loaded & 1u << i || attachment->load == VTILE_LOAD_CLEAR;

		if (attachment->store == VTILE_STORE_MEMORY && changed) {
			VT_SIMD(vt_load_tile)(raster, 1u << i);
			store_blocks(raster, &attachment->surface, pass->samples, tile->blocks[i]);
		}
		if (attachment->resolve.format) {
			VT_SIMD(vt_load_tile)(raster, 1u << i);
			pass->resolve[i].resolve(tile->blocks[i], raster->resolved,
						 tile->columns * tile->rows);
			store_blocks(raster, &attachment->resolve, 1, raster->resolved);
		}
	}
}
