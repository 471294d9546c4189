/* SPDX-License-Identifier: MIT */
#ifndef VT_MODEL_UNITS_H
#define VT_MODEL_UNITS_H

/* The sizes of the modelled machine that are not settings. */

#include <stdint.h>

/* An L2 line, and an entry of a texel cache. A line's number is its address over its size. */
#define VT_LINE_SHIFT 6
#define VT_LINE_SIZE (1u << VT_LINE_SHIFT)

/* Its upper bits spread lines evenly, whatever the stride between them. */
static inline uint32_t vt_line_hash(uint32_t line)
{
	return line * 0x9e3779b1;
}

/* A compressed line takes a whole number of sectors. */
#define VT_SECTOR_SIZE 8u
#define VT_LINE_SECTORS (VT_LINE_SIZE / VT_SECTOR_SIZE)
#define VT_FLAT_SECTORS 1u /* one value throughout, as after a fast clear */

/* Lines of GPU addresses come first. The model's own buffers lie above them. */
#define VT_ADDRESS_LINES (1u << (32 - VT_LINE_SHIFT))
#define VT_PRIMITIVE_BASE VT_ADDRESS_LINES
#define VT_BIN_BASE (4 * VT_ADDRESS_LINES)
#define VT_BIN_END (5 * VT_ADDRESS_LINES)

/* A 4x4 block of 16-byte texels. */
#define VT_WIDEST_BLOCK_LINES 4

/* A group is 2x2 raster tiles, for a pair of SMs. */
#define VT_GROUP_SIDE 2
#define VT_TILES_PER_SM 2

#endif /* VT_MODEL_UNITS_H */
