// SPDX-License-Identifier: MIT
/* A context's machine: its jobs, their counters, and the packets outside a pass. */
#include "gpu/model/shared_portion.h"
#include "gpu/model/spans.h"

/* There may be many contexts, so none holds on to the arrays of an unusual pass. */
#define ARRAY_KEPT ((size_t)4 << 20)

struct vt_model *vt_model_create(const struct vt_settings *settings, struct vt_trace *trace,
				 bool avx2, struct vt_control *control)
{
	struct vt_model *model = calloc(1, sizeof(*model));
	bool ok;

	if (!model)
		return NULL;
	model->settings = settings;
	model->trace = trace;
	model->avx2 = avx2;
	model->control = control;
	model->sm_count = settings->gpcs * settings->sms_per_gpc;
	model->allocator.settings = settings;
	model->allocator.order = &model->order;
	model->allocator.trace = trace;
	model->allocator.counters = model->counters;
	model->allocator.sms = model->sm_count;

	ok = vt_shared_init(model) && vt_tile_portion_init(model);
	for (uint32_t cache = 0; ok && cache < model->sm_count / 2; cache++)
		ok = vt_sets_init(&model->texel[cache].sets, vt_texel_sets(settings),
				  settings->texel_ways);
	if (ok)
		return model;
	vt_model_destroy(model);
	return NULL;
}

void vt_model_destroy(struct vt_model *model)
{
	if (!model)
		return;

	for (uint32_t cache = 0; cache < model->sm_count / 2; cache++)
		free(model->texel[cache].sets.tags);
	vt_tile_portion_finish(model);
	free(model->shared.sets.tags);
	free(model->order.tiles.data);
	free(model->bins.lists.data);
	free(model->bins.lines.data);
	free(model->cache_tiles.data);
	free(model);
}

void vt_model_begin_job(struct vt_model *model, uint64_t *counters)
{
	model->job_counters = counters;
	memset(model->counters, 0, VTILE_COUNTER_SLOTS(model->sm_count) * sizeof(*counters));
	model->now = 0;
	model->dram = (struct vt_dram){ .settings = model->settings };
	for (uint32_t cache = 0; cache < model->sm_count / 2; cache++) {
		vt_sets_empty(&model->texel[cache].sets);
		model->texel[cache].free = 0;
	}
	if (model->trace)
		vt_trace_begin_job(model->trace, &model->context);
}

static void add_up_units(struct vt_model *model)
{
	for (uint32_t sm = 0; sm < model->sm_count; sm++) {
		VT_SM_COUNTER(model, sm, idle_cycles) = model->now -
							VT_SM_COUNTER(model, sm, busy_cycles) -
							VT_SM_COUNTER(model, sm, stall_cycles);
		VT_COUNTER(model, raster_tiles) += VT_SM_COUNTER(model, sm, tiles);
		VT_COUNTER(model, quads) += VT_SM_COUNTER(model, sm, quads);
		VT_COUNTER(model, instructions) += VT_SM_COUNTER(model, sm, instructions);
		VT_COUNTER(model, busy_cycles) += VT_SM_COUNTER(model, sm, busy_cycles);
		VT_COUNTER(model, stall_cycles) += VT_SM_COUNTER(model, sm, stall_cycles);
		VT_COUNTER(model, idle_cycles) += VT_SM_COUNTER(model, sm, idle_cycles);
		VT_COUNTER(model, queue_depth) += VT_SM_COUNTER(model, sm, queue_depth);
	}
	for (uint32_t cache = 0; cache < model->sm_count / 2; cache++) {
#define ADD_UP(name, ...) VT_COUNTER(model, texel_##name) += VT_TEXEL_COUNTER(model, cache, name);
		VTILE_TEXEL_COUNTERS(ADD_UP)
#undef ADD_UP
	}
}

void vt_model_end_job(struct vt_model *model, bool failed)
{
	uint32_t slots = VTILE_COUNTER_SLOTS(model->sm_count);

	/* How far a failed job got depends on the host, so it must leave nothing behind. */
	if (failed) {
		vt_sets_empty(&model->shared.sets);
		vt_tile_portion_empty(model);
	} else {
		VT_COUNTER(model, cycles) = model->now;
		add_up_units(model);
		vt_dram_report(&model->dram, model->counters);
		for (uint32_t slot = 0; slot < slots; slot++)
			model->job_counters[slot] += model->counters[slot];
	}
	if (model->trace)
		vt_trace_end_job(model->trace, failed ? NULL : model->counters, slots);

	vt_array_trim(&model->order.tiles, ARRAY_KEPT);
	vt_array_trim(&model->bins.lists, ARRAY_KEPT);
	vt_array_trim(&model->bins.lines, ARRAY_KEPT);
	vt_array_trim(&model->cache_tiles, ARRAY_KEPT);
}

/* The copy engine asks for a line in each cycle. Returns how many it asked for. */
static uint64_t transfer(struct vt_model *model, struct vt_spans spans, enum vt_direction direction)
{
	uint64_t lines = 0;

	while (vt_spans_next(&spans) && vt_model_goes_on(model, spans.end - spans.first)) {
		vt_shared_request_run(model, spans.first, spans.end - spans.first, VT_PURPOSE_COPY,
				      direction);
		lines += spans.end - spans.first;
	}
	return lines;
}

static void finish_transfer(struct vt_model *model, uint64_t lines)
{
	uint64_t ready = vt_dram_wait(&model->dram, model->now);

	model->now = MAX(ready, model->now + lines) + model->settings->l2_latency;
}

static struct vt_spans side_spans(const struct vtile_packet_copy *copy,
				  const struct vtile_copy_side *side)
{
	return vt_spans(&side->surface, copy->samples, side->x, side->y, copy->width, copy->height);
}

static struct vt_spans byte_spans(uint32_t address, uint32_t size)
{
	return (struct vt_spans){ .address = address, .bytes = size, .rows = 1 };
}

void vt_model_copy(struct vt_model *model, const struct vtile_packet_copy *copy)
{
	uint64_t lines;

	VT_TRACE(model->trace, "transfer %" PRIu64, model->now);
	lines = transfer(model, side_spans(copy, &copy->src), VT_READ);
	lines += transfer(model, side_spans(copy, &copy->dst), VT_WRITE);
	finish_transfer(model, lines);
}

void vt_model_fill(struct vt_model *model, const struct vtile_packet_fill *fill)
{
	VT_TRACE(model->trace, "transfer %" PRIu64, model->now);
	finish_transfer(model, transfer(model, byte_spans(fill->address, fill->size), VT_WRITE));
}

void vt_model_invalidate(struct vt_model *model, const struct vtile_packet_invalidate *range)
{
	struct vt_spans span = byte_spans(range->address, range->size);

	if (vt_spans_next(&span))
		vt_shared_drop(model, span.first, MIN(span.end, VT_ADDRESS_LINES) - span.first);
}
