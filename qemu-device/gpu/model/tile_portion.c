// SPDX-License-Identifier: MIT
/* The L2's cache-tile portion: render-target lines, from their first use until they retire. */
#include <assert.h>
#include <sys/mman.h>

#include "gpu/model/shared_portion.h"
#include "gpu/model/spans.h"

/*
 * A line's state is 0 until the pass uses it. Then it has the line's sectors, which after an
 * eviction are those that it takes in DRAM. A line that is held has a place in the recency order.
 */
#define SECTORS 0xfu
#define DIRTY 0x10u
#define HELD (1u << VT_PLACE_SHIFT) /* the least state with a place */

#define STATES_SIZE ((size_t)VT_ADDRESS_LINES * sizeof(uint32_t))

/* How many lines' states may take host memory between passes. */
#define SPAN_LIMIT (16u << 20)

#define NO_LINE UINT32_MAX

static_assert(VT_MAX_STEP_SIZE * VT_MAX_BLOCK_LINES * VT_ATTACHMENTS <= VT_RECENCY_LEAST / 2,
	      "a step must fit in the log");

bool vt_tile_portion_init(struct vt_model *model)
{
	struct vt_tile_portion *portion = &model->tiles;
	void *states = mmap(NULL, STATES_SIZE, PROT_READ | PROT_WRITE,
			    MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

	if (states == MAP_FAILED)
		return false;
	portion->states = states;
	portion->capacity = vt_settings_tile_portion(model->settings) / VT_SECTOR_SIZE;
	return vt_recency_init(&portion->recency, portion->capacity);
}

void vt_tile_portion_finish(struct vt_model *model)
{
	if (model->tiles.states)
		munmap(model->tiles.states, STATES_SIZE);
	free(model->tiles.recency.log);
}

void vt_tile_portion_empty(struct vt_model *model)
{
	madvise(model->tiles.states, STATES_SIZE, MADV_DONTNEED);
	model->tiles.used = 0;
	model->tiles.spanned = 0;
}

/* Every line has retired, so all states are 0 again and their pages can go at any time. */
void vt_tile_portion_end_part(struct vt_model *model)
{
	const struct vt_pass *pass = model->pass;

	for (size_t i = 0; i < VT_ATTACHMENTS; i++) {
		const struct vtile_surface *surface = &pass->attachments[i].surface;

		if (surface->format != VTILE_FORMAT_NONE)
			model->tiles.spanned += vtile_surface_size(surface->layout, surface->stride,
								   0, 1, pass->height) /
							VT_LINE_SIZE +
						1;
	}
	if (model->tiles.spanned > SPAN_LIMIT)
		vt_tile_portion_empty(model);
}

static uint32_t cleared_sectors(const struct vt_model *model)
{
	return model->settings->compression ? VT_FLAT_SECTORS : VT_LINE_SECTORS;
}

/*
 * Reads a line that is not held, for @readers primitives. *@next is the line after the last
 * one read from DRAM. Returns the line's sectors.
 */
static uint32_t load(struct vt_model *model, uint32_t line, uint32_t readers, uint32_t *next)
{
	const struct vt_settings *settings = model->settings;
	uint32_t evicted = model->tiles.states[line], sectors = evicted ?: VT_LINE_SECTORS;
	uint32_t reads = MAX(readers, 1);
	bool joins = settings->merge_adjacent && vt_dram_joins(settings->dram_burst, *next, line);

	if (vt_shared_holds(model, line)) {
		VT_COUNTER(model, l2_tile_forwards)++;
		return sectors;
	}
	if (settings->merge_reads) {
		VT_COUNTER(model, merged_reads) += reads - 1;
		reads = 1;
	}
	VT_COUNTER(model, l2_tile_loads)++;
	VT_COUNTER(model, merged_adjacent) += joins;
	vt_dram_transfer(&model->dram, VT_READ, evicted ? VT_PURPOSE_SPILL : VT_PURPOSE_LOAD,
			 reads - joins, reads * sectors * VT_SECTOR_SIZE);
	*next = line + 1;
	return sectors;
}

static void count_written(struct vt_model *model, enum vt_purpose purpose, uint32_t transactions,
			  uint32_t lines, uint32_t sectors)
{
	VT_COUNTER(model, uncompressed_bytes) += (uint64_t)lines * VT_LINE_SIZE;
	VT_COUNTER(model, compressed_bytes) += (uint64_t)sectors * VT_SECTOR_SIZE;
	vt_dram_transfer(&model->dram, VT_WRITE, purpose, transactions, sectors * VT_SECTOR_SIZE);
}

/* Returns the sectors that it frees. */
static uint32_t evict(struct vt_model *model, uint32_t line)
{
	uint32_t state = model->tiles.states[line], sectors = state & SECTORS;

	model->tiles.states[line] = sectors;
	VT_COUNTER(model, l2_tile_evictions)++;
	if (state & DIRTY) {
		VT_COUNTER(model, l2_tile_spills)++;
		if (vt_shared_may_hold(model, line, line + 1))
			vt_shared_supersede(model, line);
		count_written(model, VT_PURPOSE_SPILL, 1, 1, sectors);
	}
	return sectors;
}

void vt_tile_portion_request(struct vt_model *model, const struct vt_target_request *requests,
			     uint32_t count)
{
	struct vt_tile_portion *portion = &model->tiles;
	uint32_t *states = portion->states, used = portion->used, capacity = portion->capacity;
	uint32_t fast_cleared = cleared_sectors(model) | DIRTY;
	uint32_t hits = 0, clears = 0, next = NO_LINE;
	struct vt_recency recency = portion->recency;

	vt_recency_prepare(&recency, states);
	for (uint32_t i = 0; i < count; i++) {
		struct vt_target_request request = requests[i];
		uint32_t state = states[request.line];

		VT_TRACE(model->trace, "target %x %s %u %u %s", request.line,
			 request.cleared ? "clear" : "load", request.readers,
			 request.sectors * VT_SECTOR_SIZE, state >= HELD ? "hit" : "miss");
		if (state >= HELD) {
			hits++;
			used -= state & SECTORS;
			state &= SECTORS | DIRTY;
		} else if (!state && request.cleared) {
			clears++;
			state = fast_cleared;
		} else {
			state = load(model, request.line, request.readers, &next);
		}
		if (request.sectors)
			state = request.sectors | DIRTY;
		used += state & SECTORS;
		states[request.line] = state | vt_recency_use(&recency, request.line);
		while (unlikely(used > capacity))
			used -= evict(model, vt_recency_victim(&recency, states));
	}
	portion->recency = recency;
	portion->used = used;
	VT_COUNTER(model, l2_tile_requests) += count;
	VT_COUNTER(model, l2_tile_hits) += hits;
	VT_COUNTER(model, l2_tile_misses) += count - hits;
	VT_COUNTER(model, l2_tile_clears) += clears;
}

/* A resolve needs every sample, so it reads back the lines that are in memory only. */
static void gather(struct vt_model *model, struct vt_spans span, bool cleared)
{
	uint32_t next = NO_LINE;

	VT_TRACE(model->trace, "gather %x %u %s", span.first, span.end - span.first,
		 cleared ? "clear" : "load");
	for (uint32_t line = span.first; line < span.end; line++) {
		uint32_t state = model->tiles.states[line];

		if (state < HELD && (state || !cleared))
			load(model, line, 1, &next);
	}
}

/* What a line in this state has to write: a dirty one itself, an untouched one its clear. */
static uint32_t sectors_to_store(uint32_t state, uint32_t untouched)
{
	return (state & DIRTY ? state & SECTORS : 0) | (state ? 0 : untouched);
}

static void store(struct vt_model *model, struct vt_spans span, bool cleared)
{
	uint32_t *states = model->tiles.states, burst = model->settings->dram_burst;
	uint32_t untouched = cleared ? cleared_sectors(model) : 0;
	uint32_t freed = 0, lines = 0, sectors = 0, transactions = 0, next = NO_LINE;

	VT_TRACE(model->trace, "store %x %u %s", span.first, span.end - span.first,
		 cleared ? "clear" : "load");
	if (vt_shared_may_hold(model, span.first, span.end)) {
		for (uint32_t line = span.first; line < span.end; line++) {
			if (sectors_to_store(states[line], untouched))
				vt_shared_supersede(model, line);
		}
	}
	for (uint32_t line = span.first; line < span.end; line++) {
		uint32_t state = states[line], stored = sectors_to_store(state, untouched);

		freed += state >= HELD ? state & SECTORS : 0;
		states[line] = 0;
		sectors += stored;
		lines += !!stored;
		transactions += !!stored & !vt_dram_joins(burst, next, line);
		next = stored ? line + 1 : NO_LINE;
	}
	model->tiles.used -= freed;
	VT_COUNTER(model, l2_tile_writebacks) += lines;
	count_written(model, VT_PURPOSE_STORE, transactions, lines, sectors);
}

static void discard(struct vt_model *model, struct vt_spans span)
{
	uint32_t *states = model->tiles.states, freed = 0, dirty = 0;

	VT_TRACE(model->trace, "discard %x %u", span.first, span.end - span.first);
	for (uint32_t line = span.first; line < span.end; line++) {
		freed += states[line] >= HELD ? states[line] & SECTORS : 0;
		dirty += !!(states[line] & DIRTY);
		states[line] = 0;
	}
	model->tiles.used -= freed;
	VT_COUNTER(model, l2_tile_discards) += dirty;
}

/* Resolved pixels go straight to DRAM, uncompressed. */
static void write_resolved(struct vt_model *model, struct vt_spans span)
{
	uint32_t burst_lines = model->settings->dram_burst / VT_LINE_SIZE;

	VT_TRACE(model->trace, "resolve %x %u", span.first, span.end - span.first);
	if (vt_shared_may_hold(model, span.first, span.end)) {
		for (uint32_t line = span.first; line < span.end; line++)
			vt_shared_supersede(model, line);
	}
	vt_dram_transfer(&model->dram, VT_WRITE, VT_PURPOSE_RESOLVE,
			 (span.end - 1) / burst_lines - span.first / burst_lines + 1,
			 (span.end - span.first) * VT_LINE_SIZE);
}

static struct vt_spans cache_tile_spans(const struct vt_model *model, uint32_t cache_tile,
					const struct vtile_surface *surface, uint32_t samples)
{
	const struct vt_pass *pass = model->pass;
	uint32_t x = cache_tile % model->order.cache_columns * pass->cache_tile_width;
	uint32_t y = cache_tile / model->order.cache_columns * pass->cache_tile_height;

	return vt_spans(surface, samples, x, y, MIN(pass->cache_tile_width, pass->width - x),
			MIN(pass->cache_tile_height, pass->height - y));
}

static void retire_attachment(struct vt_model *model, uint32_t cache_tile,
			      const struct vtile_attachment *attachment)
{
	bool cleared = attachment->load == VTILE_LOAD_CLEAR;
	bool resolved = attachment->resolve.format != VTILE_FORMAT_NONE;
	struct vt_spans spans = cache_tile_spans(model, cache_tile, &attachment->surface,
						 model->pass->samples);

	while (vt_spans_next(&spans)) {
		if (resolved)
			gather(model, spans, cleared);
		if (attachment->store == VTILE_STORE_MEMORY)
			store(model, spans, cleared);
		else
			discard(model, spans);
	}
	if (!resolved)
		return;
	spans = cache_tile_spans(model, cache_tile, &attachment->resolve, 1);
	while (vt_spans_next(&spans))
		write_resolved(model, spans);
}

void vt_tile_portion_retire(struct vt_model *model, uint32_t cache_tile)
{
	for (size_t i = 0; i < VT_ATTACHMENTS; i++) {
		if (model->pass->attachments[i].surface.format != VTILE_FORMAT_NONE)
			retire_attachment(model, cache_tile, &model->pass->attachments[i]);
	}
}
