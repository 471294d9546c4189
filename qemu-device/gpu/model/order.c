// SPDX-License-Identifier: MIT
#include "gpu/model/order.h"

#include "gpu/model/units.h"

/* The cache tile that is rendered @n-th, as column | row << 16. */
static uint32_t nth_cache_tile(const struct vt_tile_order *order, uint32_t n)
{
	return n % order->cache_columns | n / order->cache_columns << 16;
}

static void add_group(struct vt_tile_order *order, uint32_t left, uint32_t top)
{
	for (uint32_t row = top; row < MIN(top + VT_GROUP_SIDE, order->rows); row++) {
		for (uint32_t column = left; column < MIN(left + VT_GROUP_SIDE, order->columns);
		     column++)
			order->tiles.data[order->tiles.count++] = column | row << 16;
	}
}

static void add_cache_tile(struct vt_tile_order *order, uint32_t cache_tile)
{
	uint32_t left = vt_tile_column(cache_tile) * order->grid_columns;
	uint32_t top = vt_tile_row(cache_tile) * order->grid_rows;

	for (uint32_t y = 0; y < order->grid_rows; y += VT_GROUP_SIDE) {
		for (uint32_t x = 0; x < order->grid_columns; x += VT_GROUP_SIDE)
			add_group(order, left + x, top + y);
	}
}

bool vt_tile_order_build(struct vt_tile_order *order, const struct vt_pass *pass)
{
	order->columns = DIV_ROUND_UP(pass->width, pass->tile_width);
	order->rows = DIV_ROUND_UP(pass->height, pass->tile_height);
	order->grid_columns = pass->cache_tile_width / pass->tile_width;
	order->grid_rows = pass->cache_tile_height / pass->tile_height;
	order->cache_columns = DIV_ROUND_UP(order->columns, order->grid_columns);
	order->cache_rows = DIV_ROUND_UP(order->rows, order->grid_rows);

	order->tiles.count = 0;
	if (!vt_array_reserve(&order->tiles, (size_t)order->columns * order->rows))
		return false;
	for (uint32_t n = 0; n < order->cache_columns * order->cache_rows; n++)
		add_cache_tile(order, nth_cache_tile(order, n));
	return true;
}

/* Each group goes to a pair, and each of the two takes one of its columns. */
uint32_t vt_tile_home(const struct vt_tile_order *order, uint32_t tile)
{
	uint32_t x = vt_tile_column(tile) % order->grid_columns;
	uint32_t y = vt_tile_row(tile) % order->grid_rows;

	return y / VT_GROUP_SIDE * order->grid_columns + x;
}
