/* SPDX-License-Identifier: MIT */
#ifndef VT_MODEL_ORDER_H
#define VT_MODEL_ORDER_H

/* The order of cache tiles in a pass, and of raster tiles in a cache tile. */

#include "gpu/model/array.h"
#include "gpu/pass.h"

struct vt_tile_order {
	uint32_t columns, rows; /* raster tiles in the pass */
	uint32_t grid_columns, grid_rows; /* raster tiles in a cache tile */
	uint32_t cache_columns, cache_rows; /* cache tiles in the pass */
	VT_ARRAY(uint32_t) tiles; /* column | row << 16; a cache tile's are consecutive */
};

bool vt_tile_order_build(struct vt_tile_order *order, const struct vt_pass *pass);

static inline uint32_t vt_tile_column(uint32_t tile)
{
	return tile & 0xffff;
}

static inline uint32_t vt_tile_row(uint32_t tile)
{
	return tile >> 16;
}

/* The number of the cache tile that holds a raster tile, row by row. */
static inline uint32_t vt_cache_tile_of(const struct vt_tile_order *order, uint32_t tile)
{
	return vt_tile_row(tile) / order->grid_rows * order->cache_columns +
	       vt_tile_column(tile) / order->grid_columns;
}

/* The SM that spatial mode gives a raster tile to. */
uint32_t vt_tile_home(const struct vt_tile_order *order, uint32_t tile);

#endif /* VT_MODEL_ORDER_H */
