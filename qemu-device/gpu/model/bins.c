// SPDX-License-Identifier: MIT
/* The modelled machine's primitive blocks and bin lists, which pass through the shared portion. */
#include "gpu/model/shared_portion.h"

bool vt_model_bins_reset(struct vt_model *model)
{
	struct vt_model_bins *bins = &model->bins;
	size_t tiles = model->order.tiles.count;

	bins->lines.count = 0;
	bins->primitive_lines = 0;
	if (!vt_array_reserve(&bins->lists, tiles))
		return false;
	memset(bins->lists.data, 0, tiles * sizeof(*bins->lists.data));
	return true;
}

static struct vt_bin_list *list_of(const struct vt_model *model, uint32_t column, uint32_t row)
{
	return &model->bins.lists.data[row * model->order.columns + column];
}

static bool extend(struct vt_model_bins *bins, struct vt_bin_list *list)
{
	if (!vt_array_reserve(&bins->lines, 1))
		return false;
	bins->lines.data[bins->lines.count++] = (struct vt_bin_line){};
	if (list->last)
		bins->lines.data[list->last - 1].next = bins->lines.count;
	else
		list->first = bins->lines.count;
	list->last = bins->lines.count;
	return true;
}

/* Several of a block's triangles may overlap the tile, but it is entered once. */
static bool enter(struct vt_model *model, struct vt_bin_list *list, struct vt_extent block)
{
	struct vt_model_bins *bins = &model->bins;
	struct vt_bin_line *line;

	if (!list->last && !extend(bins, list))
		return false;
	line = &bins->lines.data[list->last - 1];
	if (line->count && line->entries[line->count - 1].first == block.first)
		return true;
	if (line->count == VT_BIN_LINE_ENTRIES) {
		if (!extend(bins, list))
			return false;
		line = &bins->lines.data[list->last - 1];
	}
	line->entries[line->count++] = block;
	VT_COUNTER(model, bin_entries)++;
	vt_shared_request_run(model, VT_BIN_BASE + list->last - 1, 1, VT_PURPOSE_BIN, VT_WRITE);
	return true;
}

bool vt_model_bins_add(struct vt_model *model, struct vt_primitive_block block,
		       const struct vt_tile_range *ranges)
{
	struct vt_extent extent = { VT_PRIMITIVE_BASE + model->bins.primitive_lines, block.lines };

	if (extent.first + extent.lines > VT_BIN_BASE)
		return false;
	model->bins.primitive_lines += extent.lines;
	vt_shared_request_run(model, extent.first, extent.lines, VT_PURPOSE_PRIMITIVE, VT_WRITE);

	for (const struct vt_tile_range *range = ranges; range < ranges + block.ranges; range++) {
		for (uint32_t row = range->y0; row <= range->y1; row++) {
			if (!vt_model_goes_on(model, range->x1 - range->x0 + 1))
				return false;
			for (uint32_t column = range->x0; column <= range->x1; column++) {
				if (!enter(model, list_of(model, column, row), extent))
					return false;
			}
		}
	}
	return true;
}

void vt_model_bins_read(struct vt_model *model, uint32_t tile)
{
	uint32_t number = list_of(model, vt_tile_column(tile), vt_tile_row(tile))->first;

	while (number) {
		const struct vt_bin_line *line = &model->bins.lines.data[number - 1];

		vt_shared_request_run(model, VT_BIN_BASE + number - 1, 1, VT_PURPOSE_BIN, VT_READ);
		for (uint32_t i = 0; i < line->count; i++)
			vt_shared_request_run(model, line->entries[i].first, line->entries[i].lines,
					      VT_PURPOSE_PRIMITIVE, VT_READ);
		number = line->next;
	}
}
