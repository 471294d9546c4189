/* SPDX-License-Identifier: MIT */
#ifndef VT_RASTER_TILE_H
#define VT_RASTER_TILE_H

#include <stdbool.h>
#include <stdint.h>

#include <vtile/packets.h>

/*
 * A raster tile in a worker's memory.
 *
 * It is rows of 4x4 blocks. A block is four quads and a quad four pixels, both in
 * the order top left, top right, bottom left, bottom right. So pixel (x, y) of a
 * block has the number 8 * (y / 2) + 4 * (x / 2) + 2 * (y % 2) + x % 2.
 *
 * A target keeps its pixels in its own format, as 32-bit words: one for formats
 * of up to 4 bytes, zero-extended, and two or four for wider ones. A block of a
 * target is uint32_t [samples][words][16 pixels].
 */
#define VT_BLOCK_SIZE 4
#define VT_BLOCK_PIXELS 16

/* Attachments, in the order in which arrays of them are kept. */
#define VT_DEPTH VTILE_MAX_COLOR_TARGETS
#define VT_STENCIL (VT_DEPTH + 1)
#define VT_ATTACHMENTS (VT_STENCIL + 1)

/* Positions have 8 fractional bits. */
#define VT_SUBPIXEL_BITS 8
#define VT_SUBPIXELS (1 << VT_SUBPIXEL_BITS)

/* The samples of a 4x pixel, in sixteenths from its top left corner. */
#define VT_SAMPLE_X { 6, 14, 2, 10 }
#define VT_SAMPLE_Y { 2, 6, 10, 14 }

static inline unsigned int vt_format_words(uint32_t format)
{
	return (vtile_format_info(format)->bytes + 3) / 4;
}

/* Whether the channels are integers; otherwise they are floats. */
static inline bool vt_format_is_integer(uint32_t format)
{
	enum vtile_number number = vtile_format_info(format)->number;

	return number == VTILE_NUMBER_UINT || number == VTILE_NUMBER_SINT;
}

struct vt_tile {
	uint32_t x, y; /* of its first pixel */
	uint32_t columns, rows; /* of blocks; fewer at the edges of the pass */
	uint32_t *blocks[VT_ATTACHMENTS]; /* 64-byte aligned, or NULL */
};

/* One triangle's samples in one block. */
struct vt_fragment_block {
	uint64_t mask; /* bit 16 * sample + pixel */
	uint32_t triangle; /* offset in the pass's arena */
	uint8_t column, row; /* in the tile */
	uint16_t index; /* row * columns + column */
};

#endif /* VT_RASTER_TILE_H */
