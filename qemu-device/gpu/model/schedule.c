// SPDX-License-Identifier: MIT
/* Runs the SMs in model time: always the one whose clock is earliest, for one step. */
#include "gpu/model/shared_portion.h"

static uint64_t l2_requests(const struct vt_model *model)
{
	return VT_COUNTER(model, l2_shared_requests) + VT_COUNTER(model, l2_tile_requests);
}

/* When the L2, and DRAM behind it, have served what was asked since l2_requests() was @before. */
static uint64_t memory_ready(struct vt_model *model, uint64_t before)
{
	uint64_t requests = l2_requests(model) - before;
	uint64_t transferred = vt_dram_wait(&model->dram, model->now);

	if (!requests)
		return model->now;
	return MAX(transferred, model->now + requests) + model->settings->l2_latency;
}

/* The SM works for @busy cycles from now, and then stalls until cycle @ready. */
static void occupy(struct vt_model *model, uint32_t sm, uint64_t busy, uint64_t ready)
{
	uint64_t end = MAX(model->now + busy, ready);

	VT_SM_COUNTER(model, sm, busy_cycles) += busy;
	VT_SM_COUNTER(model, sm, stall_cycles) += end - model->now - busy;
	model->sms[sm].clock = end;
}

/* Returns when the pair's texel cache has served the step's requests. */
static uint64_t sample(struct vt_model *model, uint32_t cache, const struct vt_step *step,
		       const struct vt_texel_lookup *lookups)
{
	struct vt_texel_cache *texel = &model->texel[cache];

	VT_SIMD_PICK(model->avx2, vt_texel_cache_look_up)(model, cache, lookups, step->lookups);
	VT_TEXEL_COUNTER(model, cache, requests) += step->texel_requests;
	VT_TEXEL_COUNTER(model, cache, lookups) += step->texel_lookups;
	VT_TEXEL_COUNTER(model, cache, hits) += step->texel_lookups - step->lookups;
	VT_TEXEL_COUNTER(model, cache, bank_conflicts) += step->bank_conflicts;
	texel->free = MAX(texel->free, model->now) + step->texel_requests + step->bank_conflicts;
	return texel->free;
}

/* Issues the step at @cursor and moves on. @before is as for memory_ready(). */
static void run_step(struct vt_model *model, uint32_t sm, const struct vt_record *record,
		     struct vt_cursor *cursor, uint64_t before)
{
	const struct vt_phase *phase = &record->phases[cursor->phase];
	const struct vt_step *step = &phase->steps.data[cursor->step++];
	uint64_t busy = DIV_ROUND_UP(step->instructions, model->settings->sm_quads) +
			step->triangles;
	uint64_t sampled = 0, ready;

	for (uint32_t i = 0; i < step->requests; i++) {
		struct vt_shared_request request = phase->requests.data[cursor->request++];

		vt_shared_request_run(model, request.line, 1, request.purpose, request.direction);
	}
	if (step->texel_requests)
		sampled = sample(model, sm / 2, step, &phase->lookups.data[cursor->lookup]);
	cursor->lookup += step->lookups;
	if (step->targets)
		vt_tile_portion_request(model, &phase->targets.data[cursor->target], step->targets);
	cursor->target += step->targets;

	if (cursor->phase == VT_PHASE_TEST)
		busy += step->size;
	else if (cursor->phase != VT_PHASE_GEOMETRY)
		VT_SM_COUNTER(model, sm, quads) += step->size;
	VT_SM_COUNTER(model, sm, instructions) += step->instructions;
	ready = memory_ready(model, before);
	occupy(model, sm, busy, MAX(sampled, ready));
}

static void trace_step(struct vt_model *model, uint32_t sm, const struct vt_record *record,
		       const struct vt_cursor *cursor)
{
	static const char *const names[VT_PHASES] = { "geometry", "probe", "test", "color" };
	const struct vt_step *step = &record->phases[cursor->phase].steps.data[cursor->step];

	VT_TRACE(model->trace, "step %" PRIu64 " %u %s %u %" PRIu64 " %u", model->now, sm,
		 names[cursor->phase], step->size, step->instructions, step->triangles);
}

/* Moves model time to when every SM has finished. */
static void wait_for_sms(struct vt_model *model)
{
	for (uint32_t sm = 0; sm < model->sm_count; sm++)
		model->now = MAX(model->now, model->sms[sm].clock);
}

bool vt_model_begin_part(struct vt_model *model, const struct vt_pass *pass)
{
	VT_TRACE(model->trace, "part %" PRIu64 " %u %u %u %u %u %u %u", model->now, pass->width,
		 pass->height, pass->samples, pass->cache_tile_width, pass->cache_tile_height,
		 pass->tile_width, pass->tile_height);
	model->pass = pass;
	model->part_start = model->now;
	model->part_complete = false;
	for (uint32_t sm = 0; sm < model->sm_count; sm++)
		model->sms[sm] = (struct vt_sm){ .clock = model->now };
	return vt_tile_order_build(&model->order, pass) && vt_model_bins_reset(model);
}

static uint32_t first_free_sm(const struct vt_model *model)
{
	uint32_t first = 0;

	for (uint32_t sm = 1; sm < model->sm_count; sm++) {
		if (model->sms[sm].clock < model->sms[first].clock)
			first = sm;
	}
	return first;
}

bool vt_model_geometry(struct vt_model *model, const struct vt_record *record)
{
	const struct vt_phase *phase = &record->phases[VT_PHASE_GEOMETRY];
	struct vt_cursor cursor = { .phase = VT_PHASE_GEOMETRY };
	uint32_t next_block = 0, next_range = 0;

	while (cursor.step < phase->steps.count) {
		uint32_t blocks = phase->steps.data[cursor.step].primitive_blocks;
		uint32_t sm = first_free_sm(model);
		uint64_t before = l2_requests(model);

		model->now = model->sms[sm].clock;
		trace_step(model, sm, record, &cursor);
		while (blocks--) {
			struct vt_primitive_block block =
				record->primitive_blocks.data[next_block++];

			if (!vt_model_bins_add(model, block, &record->ranges.data[next_range]))
				return false;
			next_range += block.ranges;
		}
		run_step(model, sm, record, &cursor, before);
	}
	return true;
}

bool vt_model_begin_tiles(struct vt_model *model)
{
	size_t cache_tiles = (size_t)model->order.cache_columns * model->order.cache_rows;

	if (!vt_array_reserve(&model->cache_tiles, cache_tiles))
		return false;
	memset(model->cache_tiles.data, 0, cache_tiles * sizeof(*model->cache_tiles.data));
	memset(model->gpc_ready, 0, sizeof(model->gpc_ready));

	wait_for_sms(model);
	VT_COUNTER(model, geometry_cycles) += model->now - model->part_start;
	VT_TRACE(model->trace, "tiles %" PRIu64, model->now);
	vt_allocator_start(&model->allocator, model->now);
	return true;
}

const uint32_t *vt_model_tile_order(const struct vt_model *model)
{
	return model->order.tiles.data;
}

/* A GPC sets up once for each cache tile that it takes part in. Returns when it is ready. */
static uint64_t set_up_gpc(struct vt_model *model, uint32_t gpc, uint32_t tile)
{
	struct vt_cache_tile *cache_tile =
		&model->cache_tiles.data[vt_cache_tile_of(&model->order, tile)];

	if (!(cache_tile->gpcs >> gpc & 1)) {
		cache_tile->gpcs |= 1u << gpc;
		model->gpc_ready[gpc] = MAX(model->gpc_ready[gpc], model->now) +
					model->settings->gpc_cycles;
		VT_COUNTER(model, gpc_setups)++;
	}
	return model->gpc_ready[gpc];
}

/* Once its GPC is ready and its primitives have arrived, the SM sets them and the tile up. */
static void start_tile(struct vt_model *model, uint32_t sm, struct vt_record *record)
{
	struct vt_queue *queue = &model->allocator.queues[sm];
	uint32_t tile = model->order.tiles.data[vt_queue_front(queue)];
	uint64_t busy = (uint64_t)model->settings->tile_cycles + record->triangles;
	uint64_t before = l2_requests(model), set_up, read;

	vt_queue_pop(queue);
	model->sms[sm] = (struct vt_sm){ .record = record, .tile = tile };
	VT_SM_COUNTER(model, sm, tiles)++;
	VT_SM_COUNTER(model, sm, queue_depth) += queue->length;
	VT_COUNTER(model, fragments) += record->fragments;
	VT_TRACE(model->trace, "start %" PRIu64 " %u %u %u %u %u", model->now, sm,
		 vt_tile_column(tile), vt_tile_row(tile), record->triangles, record->fragments);

	set_up = set_up_gpc(model, sm / model->settings->sms_per_gpc, tile);
	vt_model_bins_read(model, tile);
	read = memory_ready(model, before);
	occupy(model, sm, busy, MAX(set_up, read) + busy);
	vt_allocator_run(&model->allocator, model->now);
}

/* A cache tile retires with the last of its raster tiles. */
static void finish_tile(struct vt_model *model, uint32_t sm)
{
	const struct vt_tile_order *order = &model->order;
	uint32_t tile = model->sms[sm].tile, cache_tile = vt_cache_tile_of(order, tile);
	uint32_t column = cache_tile % order->cache_columns,
		 row = cache_tile / order->cache_columns;
	uint32_t tiles = MIN(order->grid_columns, order->columns - column * order->grid_columns) *
			 MIN(order->grid_rows, order->rows - row * order->grid_rows);

	VT_TRACE(model->trace, "finish %" PRIu64 " %u", model->now, sm);
	if (++model->cache_tiles.data[cache_tile].finished < tiles)
		return;
	VT_TRACE(model->trace, "retire %u %u", column, row);
	VT_COUNTER(model, cache_tiles)++;
	vt_tile_portion_retire(model, cache_tile);
	vt_dram_defer(&model->dram, model->now);
}

static void continue_tile(struct vt_model *model, uint32_t sm, struct vt_record_source *source)
{
	struct vt_record *record = model->sms[sm].record;
	struct vt_cursor *cursor = &model->sms[sm].cursor;

	while (cursor->phase < VT_PHASES &&
	       cursor->step == record->phases[cursor->phase].steps.count)
		*cursor = (struct vt_cursor){ .phase = cursor->phase + 1 };
	if (cursor->phase < VT_PHASES) {
		trace_step(model, sm, record, cursor);
		run_step(model, sm, record, cursor, l2_requests(model));
		return;
	}
	finish_tile(model, sm);
	model->sms[sm].record = NULL;
	source->release(source, record);
}

/* Moves model time to the SM that acts next, and returns it, or the SM count if none has work. */
static uint32_t next_sm(struct vt_model *model)
{
	uint32_t next = model->sm_count;
	uint64_t earliest = UINT64_MAX;

	for (uint32_t sm = 0; sm < model->sm_count; sm++) {
		uint64_t clock = MAX(model->sms[sm].clock, model->now);

		if ((model->sms[sm].record || model->allocator.queues[sm].length) &&
		    clock < earliest) {
			earliest = clock;
			next = sm;
		}
	}
	if (next < model->sm_count)
		model->now = earliest;
	return next;
}

static void end_part(struct vt_model *model)
{
	model->now = vt_dram_drain(&model->dram, model->now);
	vt_shared_drop(model, VT_PRIMITIVE_BASE, model->bins.primitive_lines);
	vt_shared_drop(model, VT_BIN_BASE, model->bins.lines.count);
	vt_tile_portion_end_part(model);
	model->part_complete = true;
	VT_TRACE(model->trace, "done %" PRIu64, model->now);
}

uint32_t vt_model_advance(struct vt_model *model, struct vt_record_source *source)
{
	for (uint32_t sm = next_sm(model); sm < model->sm_count; sm = next_sm(model)) {
		struct vt_record *record;
		uint32_t wanted;

		if (model->sms[sm].record) {
			if (!vt_model_goes_on(model, model->settings->step_size))
				return model->order.tiles.count;
			continue_tile(model, sm, source);
			continue;
		}
		wanted = vt_queue_front(&model->allocator.queues[sm]);
		record = source->take(source, wanted);
		if (!record)
			return wanted;
		start_tile(model, sm, record);
	}
	if (!model->part_complete)
		end_part(model);
	return model->order.tiles.count;
}
