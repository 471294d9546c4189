// SPDX-License-Identifier: MIT
#include "gpu/renderer.h"

#include <stdlib.h>

#include "gpu/raster/raster.h"
#include "gpu/runtime/playback.h"
#include "gpu/util.h"

/*
 * Geometry is processed in waves of chunks. When the bins are past either limit after a
 * wave, what they hold is rendered as one part of the pass.
 */
#define WAVE_CHUNKS 64
#define PART_BYTES ((size_t)128 << 20)
#define PART_CHUNKS 4096

/* A part, and a last wave in which every triangle is clipped as badly as can be. */
#define ARENA_SIZE ((size_t)2 << 30)
#define ARENA_KEPT (PART_BYTES + ((size_t)32 << 20))

/* Without the model nothing depends on the tile, so it is sized for the host's caches. */
#define HOST_TILE_WIDTH 64
#define HOST_TILE_HEIGHT 64

struct thread {
	struct vt_worker worker;
	struct vt_geometry geometry;
	struct vt_raster raster;
};

struct vt_renderer {
	struct vt_workers *workers;
	struct vt_control *control;
	struct vt_playback *playback;
	struct vt_arena arena;
	bool avx2;

	struct vt_model *model;
	struct vt_pass part; /* the pass, with the actions of the current part */
	struct vt_scene scene;
	struct vt_chunk wave[WAVE_CHUNKS];
	struct vt_bins bins[PART_CHUNKS + WAVE_CHUNKS];

	unsigned int thread_count;
	struct thread *threads[];
};

/* Gives the worker a record if the model is on. Returns false if the job has failed. */
static bool begin_item(struct vt_renderer *renderer, struct vt_worker *worker, uint32_t item)
{
	if (!renderer->model)
		return true;
	worker->record = vt_playback_get(renderer->playback, item);
	return worker->record;
}

static void end_item(struct vt_renderer *renderer, struct vt_worker *worker, uint32_t item)
{
	if (renderer->model)
		vt_playback_put(renderer->playback, item, worker->record);
}

static void run_chunk(void *data, unsigned int number, uint32_t item)
{
	struct vt_renderer *renderer = data;
	struct thread *thread = renderer->threads[number];

	if (!begin_item(renderer, &thread->worker, item))
		return;
	vt_geometry_run(&thread->geometry, &thread->worker, &renderer->wave[item],
			renderer->scene.grid, &renderer->bins[renderer->scene.count + item]);
	end_item(renderer, &thread->worker, item);
}

static uint32_t tile_columns(const struct vt_pass *pass)
{
	return DIV_ROUND_UP(pass->width, pass->tile_width);
}

static void run_tile(void *data, unsigned int number, uint32_t item)
{
	struct vt_renderer *renderer = data;
	struct thread *thread = renderer->threads[number];
	uint32_t columns = tile_columns(&renderer->part);
	uint32_t place = renderer->model ? vt_model_tile_order(renderer->model)[item] :
					   item % columns | item / columns << 16;

	if (!begin_item(renderer, &thread->worker, item))
		return;
	VT_SIMD_PICK(renderer->avx2, vt_raster_tile)(&thread->raster, &renderer->scene,
						     place & 0xffff, place >> 16);
	end_item(renderer, &thread->worker, item);
}

static void run_phase(struct vt_renderer *renderer, enum vt_playback_phase phase, uint32_t items)
{
	if (renderer->model)
		vt_playback_begin(renderer->playback, renderer->model, phase, items);
	vt_workers_run(renderer->workers, phase == VT_PLAY_GEOMETRY ? run_chunk : run_tile,
		       renderer, items);
	if (renderer->model)
		vt_playback_end(renderer->playback);
}

static void run_wave(struct vt_renderer *renderer, struct vt_batch *next)
{
	const struct vt_bins *wave_bins = &renderer->bins[renderer->scene.count];
	uint32_t chunks = 0;

	while (chunks < WAVE_CHUNKS && vt_cut_chunk(&renderer->part, next, &renderer->wave[chunks]))
		chunks++;
	run_phase(renderer, VT_PLAY_GEOMETRY, chunks);

	for (uint32_t i = 0; i < chunks; i++)
		if (wave_bins[i].box.x1)
			renderer->bins[renderer->scene.count++] = wave_bins[i];
}

static bool bins_are_full(const struct vt_renderer *renderer)
{
	size_t bytes = 0;

	for (unsigned int i = 0; i < renderer->thread_count; i++)
		bytes += renderer->threads[i]->geometry.slab.given;
	return bytes >= PART_BYTES || renderer->scene.count >= PART_CHUNKS;
}

/* Between parts, every attachment is kept in its memory. */
static void set_actions(struct vt_pass *part, const struct vt_pass *pass, bool first, bool last)
{
	for (unsigned int i = 0; i < VT_ATTACHMENTS; i++) {
		struct vtile_attachment *attachment = &part->attachments[i];

		*attachment = pass->attachments[i];
		if (!first)
			attachment->load = VTILE_LOAD_MEMORY;
		if (!last) {
			attachment->store = VTILE_STORE_MEMORY;
			attachment->resolve = (struct vtile_surface){ 0 };
		}
	}
}

static bool goes_on(struct vt_renderer *renderer, bool model_had_memory)
{
	if (!model_had_memory)
		vt_control_fail(renderer->control, VTILE_FAULT_MEMORY);
	return !vt_control_failed(renderer->control);
}

/* Renders the draws from @next on, or as many as the bins hold. Returns whether any are left. */
static bool run_part(struct vt_renderer *renderer, const struct vt_pass *pass,
		     struct vt_batch *next, bool first)
{
	struct vt_pass *part = &renderer->part;
	struct vt_model *model = renderer->model;

	renderer->scene.count = 0;
	for (unsigned int i = 0; i < renderer->thread_count; i++)
		renderer->threads[i]->geometry.slab = (struct vt_slab){ .arena = &renderer->arena };
	if (!goes_on(renderer, !model || vt_model_begin_part(model, part)))
		return false;

	while (next->draw < pass->draw_count && !bins_are_full(renderer)) {
		run_wave(renderer, next);
		if (vt_control_failed(renderer->control))
			return false;
	}

	set_actions(part, pass, first, next->draw == pass->draw_count);
	if (!goes_on(renderer, !model || vt_model_begin_tiles(model)))
		return false;
	run_phase(renderer, VT_PLAY_TILES,
		  tile_columns(part) * DIV_ROUND_UP(part->height, part->tile_height));
	return next->draw < pass->draw_count && !vt_control_failed(renderer->control);
}

void vt_renderer_run(struct vt_renderer *renderer, const struct vt_pass *pass,
		     struct vt_model *model, uint64_t *counters)
{
	struct vt_pass *part = &renderer->part;
	struct vt_batch next = { 0 };

	*part = *pass;
	part->arena = renderer->arena.base;
	if (!model) {
		part->tile_width = HOST_TILE_WIDTH;
		part->tile_height = HOST_TILE_HEIGHT;
	}
	renderer->model = model;
	renderer->scene.grid = vt_bin_grid(part->tile_width, part->tile_height);
	for (unsigned int i = 0; i < renderer->thread_count; i++) {
		vt_worker_begin_pass(&renderer->threads[i]->worker, part);
		vt_raster_begin_pass(&renderer->threads[i]->raster, part);
	}

	for (bool first = true, more = true; more; first = false) {
		more = run_part(renderer, pass, &next, first);
		vt_arena_reset(&renderer->arena, ARENA_KEPT);
		counters[VTILE_COUNTER_pass_parts]++;
	}

	for (unsigned int i = 0; i < renderer->thread_count; i++)
		for (unsigned int counter = 0; counter < VTILE_COUNTER_COUNT; counter++)
			counters[counter] += renderer->threads[i]->worker.counters[counter];
}

static bool add_thread(struct vt_renderer *renderer, const struct vt_settings *settings)
{
	struct thread *thread = aligned_alloc(_Alignof(struct thread), sizeof(*thread));

	if (!thread)
		return false;
	memset(thread, 0, sizeof(*thread));
	renderer->threads[renderer->thread_count++] = thread;
	thread->geometry.avx2 = renderer->avx2;
	return vt_worker_init(&thread->worker, renderer->control, settings->loop_limit) &&
	       vt_raster_init(&thread->raster, &thread->worker);
}

struct vt_renderer *vt_renderer_create(const struct vt_settings *settings, bool avx2,
				       unsigned int threads, struct vt_workers *workers,
				       struct vt_control *control)
{
	struct vt_renderer *renderer =
		calloc(1, sizeof(*renderer) + threads * sizeof(struct thread *));
	bool ok;

	if (!renderer)
		return NULL;
	renderer->workers = workers;
	renderer->control = control;
	renderer->avx2 = avx2;
	renderer->scene.bins = renderer->bins;
	renderer->playback = vt_playback_create(settings, avx2, threads, control);

	ok = renderer->playback && vt_arena_init(&renderer->arena, ARENA_SIZE);
	while (ok && renderer->thread_count < threads)
		ok = add_thread(renderer, settings);
	if (!ok) {
		vt_renderer_destroy(renderer);
		return NULL;
	}
	return renderer;
}

void vt_renderer_destroy(struct vt_renderer *renderer)
{
	if (!renderer)
		return;

	for (unsigned int i = 0; i < renderer->thread_count; i++) {
		vt_raster_finish(&renderer->threads[i]->raster);
		vt_worker_finish(&renderer->threads[i]->worker);
		free(renderer->threads[i]);
	}
	vt_arena_finish(&renderer->arena);
	vt_playback_destroy(renderer->playback);
	free(renderer);
}
