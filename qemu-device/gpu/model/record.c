// SPDX-License-Identifier: MIT
/* Cuts a raster tile's tests and quads into steps. */
#include "gpu/model/work.h"

struct vt_record *vt_record_create(const struct vt_settings *settings, bool avx2,
				   _Atomic int64_t *room)
{
	struct vt_record *record = calloc(1, sizeof(*record));

	if (record) {
		record->settings = settings;
		record->avx2 = avx2;
		record->room = room;
	}
	return record;
}

bool vt_record_grow(struct vt_record *record, void **data, uint32_t *capacity, size_t wanted,
		    size_t size)
{
	uint32_t before = *capacity;
	int64_t added;

	if (record->failed || *record->room < (int64_t)((2 * wanted - before) * size) ||
	    !vt_array_grow(data, capacity, wanted, size)) {
		record->failed = true;
		return false;
	}
	added = (int64_t)((*capacity - before) * size);
	record->bytes += added;
	*record->room -= added;
	return true;
}

void vt_record_shrink(struct vt_record *record)
{
	for (struct vt_phase *phase = record->phases; phase < &record->phases[VT_PHASES]; phase++) {
		free(phase->steps.data);
		free(phase->lookups.data);
		free(phase->requests.data);
		free(phase->touches.data);
		free(phase->targets.data);
	}
	free(record->primitive_blocks.data);
	free(record->ranges.data);
	free(record->blocks.data);
	free(record->stamps.data);
	*record->room += record->bytes;
	*record = (struct vt_record){ .settings = record->settings,
				      .avx2 = record->avx2,
				      .room = record->room };
}

void vt_record_destroy(struct vt_record *record)
{
	vt_record_shrink(record);
	free(record);
}

bool vt_record_failed(const struct vt_record *record)
{
	return record->failed;
}

void vt_record_reset(struct vt_record *record, const struct vt_pass *pass)
{
	for (struct vt_phase *phase = record->phases; phase < &record->phases[VT_PHASES]; phase++) {
		phase->steps.count = 0;
		phase->lookups.count = 0;
		phase->requests.count = 0;
		phase->touches.count = 0;
		phase->targets.count = 0;
	}
	record->primitive_blocks.count = 0;
	record->ranges.count = 0;
	record->blocks.count = 0;
	record->failed = false;
	record->pass = pass;
}

struct vt_step *vt_record_add_step(struct vt_record *record, struct vt_phase *phase)
{
	if (!vt_record_reserve(record, &phase->steps, 1))
		return NULL;
	phase->steps.data[phase->steps.count] = (struct vt_step){};
	return &phase->steps.data[phase->steps.count++];
}

/* The last step if it has room, or else a new one. */
static struct vt_step *open_step(struct vt_record *record, struct vt_phase *phase)
{
	if (phase->steps.count &&
	    phase->steps.data[phase->steps.count - 1].size < record->settings->step_size)
		return &phase->steps.data[phase->steps.count - 1];
	return vt_record_add_step(record, phase);
}

void vt_record_begin_tile(struct vt_record *record, const struct vt_pass *pass,
			  const struct vt_tile *tile)
{
	vt_record_reset(record, pass);
	record->tile = tile;
}

/* Most tiles of a sparse picture never need their blocks. */
static bool prepare_blocks(struct vt_record *record)
{
	uint32_t count = record->tile->columns * record->tile->rows;

	if (record->blocks.count)
		return true;
	if (!vt_record_reserve(record, &record->blocks, count))
		return false;
	memset(record->blocks.data, 0, count * sizeof(*record->blocks.data));
	record->blocks.count = count;
	return true;
}

static struct vt_touch note_test(struct vt_block_state *blocks, struct vt_block_test test)
{
	struct vt_block_state *block = &blocks[test.index];
	struct vt_touch touch = {
		.block = test.index,
		.read = !!(test.flags & VT_TEST_DEPTH_READ) << VT_DEPTH |
			!!(test.flags & VT_TEST_STENCIL_READ) << VT_STENCIL,
		.written = !!(test.flags & VT_TEST_DEPTH_WRITTEN) << VT_DEPTH |
			   !!(test.flags & VT_TEST_STENCIL_WRITTEN) << VT_STENCIL,
	};

	block->written |= touch.written;
	block->plane = (block->plane & !(test.flags & VT_TEST_DEPTH_WRITTEN)) |
		       !!(test.flags & VT_TEST_DEPTH_PLANE);
	return touch;
}

void vt_record_tests(struct vt_record *record, const struct vt_block_test *tests, uint32_t count)
{
	struct vt_phase *phase = &record->phases[VT_PHASE_TEST];
	struct vt_block_state *blocks;
	struct vt_touch *touches;

	if (!count || !prepare_blocks(record) || !vt_record_reserve(record, &phase->touches, count))
		return;

	blocks = record->blocks.data;
	touches = &phase->touches.data[phase->touches.count];
	for (uint32_t i = 0; i < count; i++)
		touches[i] = note_test(blocks, tests[i]);
	phase->touches.count += count;

	while (count) {
		struct vt_step *step = open_step(record, phase);
		uint32_t taken;

		if (!step)
			return;
		taken = MIN(count, record->settings->step_size - step->size);
		step->size += taken;
		step->touches += taken;
		count -= taken;
	}
}

/* Fills @step with quads from run->first on, and sets run->end. */
static void take_quads(struct vt_step *step, uint32_t step_size, struct vt_quad_run *run,
		       uint32_t count, const uint32_t *instructions)
{
	uint32_t size = step->size, i;
	uint64_t sum = 0;

	for (i = run->first; i < count && size < step_size; i++) {
		sum += run->quads[i].padding ? 0 : instructions[i];
		size += !run->quads[i].padding;
	}
	step->size = size;
	step->instructions += sum;
	run->end = i;
}

/* A triangle's quads in one block make one touch in each step. */
static void touch_colors(struct vt_record *record, struct vt_step *step,
			 const struct vt_pipeline *pipeline, const struct vt_quad_run *run)
{
	struct vt_touch touch = { 0, pipeline->targets_read, pipeline->targets_written };
	struct vt_block_state *blocks = record->blocks.data;
	const struct vt_quad *quad = &run->quads[run->first], *end = &run->quads[run->end];
	struct vt_touch *touches = &run->phase->touches.data[run->phase->touches.count];
	uint64_t last = UINT64_MAX;
	uint32_t count = 0;

	if (step->touches)
		last = (uint64_t)touches[-1].block << 32 | record->last_triangle;
	for (; quad < end; quad++) {
		uint64_t key = (uint64_t)(quad->offset / 4) << 32 | quad->triangle;

		key = quad->mask ? key : last;
		touch.block = key >> 32;
		touches[count] = touch;
		count += key != last;
		last = key;
	}
	for (uint32_t i = 0; i < count; i++)
		blocks[touches[i].block].written |= touch.written;
	record->last_triangle = last;
	run->phase->touches.count += count;
	step->touches += count;
}

void vt_record_quads(struct vt_record *record, const struct vt_draw *draw, enum vt_kernel_kind kind,
		     const struct vt_quad *quads, uint32_t count, const struct vt_kernel_log *log)
{
	bool color = kind == VT_KERNEL_COLOR;
	struct vt_quad_run run = {
		.phase = &record->phases[color ? VT_PHASE_COLOR : VT_PHASE_PROBE],
		.bindings = &draw->bindings[VTILE_STAGE_FRAGMENT],
		.textures = draw->pipeline->shaders[VTILE_STAGE_FRAGMENT]->textures,
		.quads = quads,
		.footprint = log->footprints,
		.footprints_end = log->footprints + log->footprint_count,
	};

	/* Padding must not open a step. */
	while (count && quads[count - 1].padding)
		count--;
	if (color &&
	    !(prepare_blocks(record) && vt_record_reserve(record, &run.phase->touches, count)))
		return;

	for (; run.first < count; run.first = run.end) {
		struct vt_step *step = open_step(record, run.phase);

		if (!step)
			return;
		take_quads(step, record->settings->step_size, &run, count, log->instructions);
		if (color)
			touch_colors(record, step, draw->pipeline, &run);
		if (log->footprint_count)
			VT_SIMD_PICK(record->avx2, vt_record_texels)(record, &run);
	}
}

void vt_record_end_tile(struct vt_record *record, uint32_t triangles, uint32_t fragments)
{
	record->triangles = triangles;
	record->fragments = fragments;
	if (record->blocks.count && !record->failed)
		VT_SIMD_PICK(record->avx2, vt_record_targets)(record);
}
