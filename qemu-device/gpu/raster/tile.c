// SPDX-License-Identifier: MIT

/* Takes a raster tile's triangles through the stages. */

#include "gpu/raster/raster.h"
#include "gpu/util.h"

#define PREFETCH_TRIANGLES 6

static void begin_tile(struct vt_raster *raster, uint32_t column, uint32_t row)
{
	const struct vt_pass *pass = raster->pass;
	const vfloat centre_x = { 0.5f, 1.5f, 0.5f, 1.5f, 2.5f, 3.5f, 2.5f, 3.5f };
	const vfloat centre_y = { 0.5f, 0.5f, 1.5f, 1.5f, 0.5f, 0.5f, 1.5f, 1.5f };
	struct vt_tile *tile = &raster->tile;
	uint32_t x = column * pass->tile_width, y = row * pass->tile_height;
	uint32_t width = MIN(pass->tile_width, pass->width - x);
	uint32_t height = MIN(pass->tile_height, pass->height - y);

	tile->x = x;
	tile->y = y;
	tile->columns = DIV_ROUND_UP(width, VT_BLOCK_SIZE);
	tile->rows = DIV_ROUND_UP(height, VT_BLOCK_SIZE);
	for (uint32_t i = 0; i < tile->columns; i++)
		raster->column_x[i] = centre_x + (float)(int)(x + i * VT_BLOCK_SIZE);
	for (uint32_t i = 0; i < tile->rows; i++)
		raster->row_y[i] = centre_y + (float)(int)(y + i * VT_BLOCK_SIZE);

	raster->area = (struct vt_box){ (int16_t)x, (int16_t)y, (int16_t)(x + width),
					(int16_t)(y + height) };
	raster->loaded = 0;
	raster->draw = NULL;
	raster->pending_count = 0;
	raster->fragment_count = 0;
	raster->run_count = 0;
	raster->covered_count = 0;
	raster->triangles_seen = 0;
	raster->pixels_shaded = 0;
}

static void begin_draw(struct vt_raster *raster, const struct vt_draw *draw)
{
	const struct vt_pipeline *pipeline = draw->pipeline;
	const struct vt_tile *tile = &raster->tile;
	struct vt_box scissor = pipeline->scissor;

	VT_SIMD(vt_test_pending)(raster);
	raster->draw = draw;
	raster->allowed_samples = raster->all_samples;
	for_each_bit(sample, pipeline->raster.samples_off)
		raster->allowed_samples &= ~((uint64_t)UINT16_MAX << VT_BLOCK_PIXELS * sample);
	raster->bottom_edge = pipeline->raster.flags & VTILE_RASTER_BOTTOM_EDGE;
	raster->scissored = scissor.x0 > raster->area.x0 || scissor.y0 > raster->area.y0 ||
			    scissor.x1 < (int)(tile->x + tile->columns * VT_BLOCK_SIZE) ||
			    scissor.y1 < (int)(tile->y + tile->rows * VT_BLOCK_SIZE);
}

static void draw_triangles(struct vt_raster *raster, const uint32_t *offsets, uint32_t count)
{
	const struct vt_pass *pass = raster->pass;
	struct vt_box area = raster->area;

	for (uint32_t i = 0; i < count; i++) {
		const struct vt_triangle *triangle = vt_triangle_at(pass->arena, offsets[i]);
		const uint8_t *later = pass->arena +
				       offsets[MIN(i + PREFETCH_TRIANGLES, count - 1)];
		const struct vt_draw *draw = &pass->draws[triangle->draw & ~VT_TRIANGLE_BACK];
		uint32_t blocks;

		__builtin_prefetch(later);
		__builtin_prefetch(later + sizeof(*triangle) / 2);
		__builtin_prefetch(later + sizeof(*triangle) - 1);
		if (!vt_boxes_overlap(triangle->box, area))
			continue;
		if (draw != raster->draw)
			begin_draw(raster, draw);

		blocks = VT_SIMD(vt_cover_triangle)(raster, offsets[i]);
		raster->pending_count += blocks;
		raster->covered_count += blocks;
		raster->triangles_seen++;

		if (unlikely(raster->covered_count >= raster->fragment_limit)) {
			VT_SIMD(vt_test_pending)(raster);
			VT_SIMD(vt_shade_fragments)(raster);
			raster->covered_count = 0;
			if (!vt_control_checkpoint(raster->worker->control))
				return;
		} else if (raster->pending_count >= VT_TEST_BATCH) {
			VT_SIMD(vt_test_pending)(raster);
		}
	}
}

void VT_SIMD(vt_raster_tile)(struct vt_raster *raster, const struct vt_scene *scene,
			     uint32_t column, uint32_t row)
{
	struct vt_worker *worker = raster->worker;

	begin_tile(raster, column, row);
	if (worker->record)
		vt_record_begin_tile(worker->record, raster->pass, &raster->tile);

	for (const struct vt_bins *bins = scene->bins; bins < scene->bins + scene->count; bins++) {
		const uint32_t *offsets;
		uint32_t count;

		if (!vt_boxes_overlap(bins->box, raster->area))
			continue;
		offsets = vt_bins_find(bins, scene->grid, raster->area, raster->merged, &count);
		draw_triangles(raster, offsets, count);
		if (vt_control_failed(worker->control))
			return;
	}
	VT_SIMD(vt_test_pending)(raster);
	VT_SIMD(vt_shade_fragments)(raster);
	if (vt_control_failed(worker->control))
		return;

	VT_SIMD(vt_store_tile)(raster);
	if (worker->record)
		vt_record_end_tile(worker->record, raster->triangles_seen, raster->pixels_shaded);
}
