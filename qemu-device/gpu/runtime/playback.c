// SPDX-License-Identifier: MIT
#include "gpu/runtime/playback.h"

#include <stdlib.h>
#include <string.h>

#include "gpu/util.h"

/* How many items the workers may run ahead of the model, besides two each. */
#define LEAD 24

/* Host memory for all records: the most in a pass, and what may stay allocated after it. */
#define RECORD_BYTES ((int64_t)2 << 30)
#define RECORD_BYTES_KEPT ((int64_t)256 << 20)

struct vt_playback {
	struct vt_record_source source;
	const struct vt_settings *settings;
	struct vt_control *control;
	bool avx2;
	uint32_t lead;
	_Atomic int64_t room; /* what is left of RECORD_BYTES */

	struct vt_model *model;
	enum vt_playback_phase phase;
	uint32_t items;

	pthread_mutex_t lock; /* for the rest */
	pthread_cond_t moved;
	bool playing;
	uint32_t wanted; /* the item that the model waits for */
	uint32_t horizon; /* the furthest that it has asked for */
	struct vt_record **ready; /* by item */
	uint32_t ready_capacity;

	/* Every record, and a stack of the idle ones, so that the warmest is used next. */
	struct vt_record **records, **idle;
	uint32_t record_count, idle_count;
};

/* Records are so large that only those which the model needs should exist. */
static bool is_crowded(const struct vt_playback *playback)
{
	return playback->room < RECORD_BYTES - RECORD_BYTES_KEPT;
}

static struct vt_record *take(struct vt_record_source *source, uint32_t item)
{
	struct vt_playback *playback = container_of(source, struct vt_playback, source);
	struct vt_record *record;

	/* The model reads no GPU memory, so this only shows that the job is alive. */
	atomic_fetch_add_explicit(&playback->control->progress, 1, memory_order_relaxed);
	pthread_mutex_lock(&playback->lock);
	record = vt_control_failed(playback->control) ? NULL : playback->ready[item];
	if (item > playback->horizon) {
		playback->horizon = item;
		/* Waking for every item would cost more than the item. */
		if (!record || item % (LEAD / 3) == 0)
			pthread_cond_broadcast(&playback->moved);
	}
	pthread_mutex_unlock(&playback->lock);
	return record;
}

static void release(struct vt_record_source *source, struct vt_record *record)
{
	struct vt_playback *playback = container_of(source, struct vt_playback, source);

	if (is_crowded(playback))
		vt_record_shrink(record);
	pthread_mutex_lock(&playback->lock);
	playback->idle[playback->idle_count++] = record;
	pthread_mutex_unlock(&playback->lock);
}

static uint32_t play_geometry(struct vt_playback *playback, uint32_t chunk)
{
	for (; chunk < playback->items; chunk++) {
		struct vt_record *record = take(&playback->source, chunk);

		if (!record)
			break;
		if (!vt_model_geometry(playback->model, record))
			vt_control_fail(playback->control, VTILE_FAULT_MEMORY);
		release(&playback->source, record);
	}
	return chunk;
}

/* Called with the lock held, which it drops while the model runs. */
static void play(struct vt_playback *playback)
{
	uint32_t wanted = playback->wanted;

	playback->playing = true;
	do {
		pthread_mutex_unlock(&playback->lock);
		if (playback->phase == VT_PLAY_GEOMETRY)
			wanted = play_geometry(playback, wanted);
		else
			wanted = vt_model_advance(playback->model, &playback->source);
		pthread_mutex_lock(&playback->lock);
	} while (wanted < playback->items && playback->ready[wanted] &&
		 !vt_control_failed(playback->control));
	playback->wanted = wanted;
	playback->horizon = MAX(playback->horizon, wanted);
	playback->playing = false;
}

static bool resize(struct vt_record ***array, uint32_t count)
{
	struct vt_record **resized = reallocarray(*array, count, sizeof(struct vt_record *));

	if (resized)
		*array = resized;
	return resized;
}

void vt_playback_begin(struct vt_playback *playback, struct vt_model *model,
		       enum vt_playback_phase phase, uint32_t items)
{
	if (items > playback->ready_capacity) {
		if (!resize(&playback->ready, items)) {
			vt_control_fail(playback->control, VTILE_FAULT_MEMORY);
			return;
		}
		playback->ready_capacity = items;
	}
	for (uint32_t item = 0; item < items; item++)
		playback->ready[item] = NULL;

	playback->model = model;
	playback->phase = phase;
	playback->items = items;
	playback->wanted = 0;
	playback->horizon = 0;
	pthread_mutex_lock(&playback->lock);
	play(playback);
	pthread_mutex_unlock(&playback->lock);
}

void vt_playback_end(struct vt_playback *playback)
{
	/* A failed job leaves records behind. */
	if (playback->idle_count == playback->record_count)
		return;

	for (uint32_t i = 0; i < playback->record_count; i++) {
		vt_record_shrink(playback->records[i]);
		playback->idle[i] = playback->records[i];
	}
	playback->idle_count = playback->record_count;
}

static struct vt_record *idle_record(struct vt_playback *playback)
{
	struct vt_record *record = NULL;

	if (playback->idle_count)
		return playback->idle[--playback->idle_count];

	if (resize(&playback->records, playback->record_count + 1) &&
	    resize(&playback->idle, playback->record_count + 1))
		record = vt_record_create(playback->settings, playback->avx2, &playback->room);
	if (record)
		playback->records[playback->record_count++] = record;
	else
		vt_control_fail(playback->control, VTILE_FAULT_MEMORY);
	return record;
}

static bool too_far_ahead(const struct vt_playback *playback, uint32_t item)
{
	uint32_t lead = is_crowded(playback) ? 0 : playback->lead;

	return item > playback->horizon + lead && !vt_control_failed(playback->control);
}

struct vt_record *vt_playback_get(struct vt_playback *playback, uint32_t item)
{
	struct vt_record *record = NULL;

	pthread_mutex_lock(&playback->lock);
	while (too_far_ahead(playback, item)) {
		/* A pause must not wait for this thread, nor hold it with the lock taken. */
		vt_control_leave(playback->control);
		pthread_cond_wait(&playback->moved, &playback->lock);
		pthread_mutex_unlock(&playback->lock);
		vt_control_enter(playback->control);
		pthread_mutex_lock(&playback->lock);
	}
	if (!vt_control_failed(playback->control))
		record = idle_record(playback);
	if (!record)
		pthread_cond_broadcast(&playback->moved);
	pthread_mutex_unlock(&playback->lock);
	return record;
}

void vt_playback_put(struct vt_playback *playback, uint32_t item, struct vt_record *record)
{
	if (!vt_control_failed(playback->control) && vt_record_failed(record))
		vt_control_fail(playback->control, VTILE_FAULT_MEMORY);

	pthread_mutex_lock(&playback->lock);
	playback->ready[item] = record;
	if (vt_control_failed(playback->control)) {
		pthread_cond_broadcast(&playback->moved);
	} else if (item == playback->wanted && !playback->playing) {
		play(playback);
		pthread_cond_broadcast(&playback->moved);
	}
	pthread_mutex_unlock(&playback->lock);
}

struct vt_playback *vt_playback_create(const struct vt_settings *settings, bool avx2,
				       unsigned int threads, struct vt_control *control)
{
	struct vt_playback *playback = malloc(sizeof(*playback));

	if (!playback)
		return NULL;
	*playback = (struct vt_playback){
		.source = { .take = take, .release = release },
		.settings = settings,
		.control = control,
		.avx2 = avx2,
		.lead = LEAD + 2 * threads,
		.room = RECORD_BYTES,
	};
	pthread_mutex_init(&playback->lock, NULL);
	pthread_cond_init(&playback->moved, NULL);
	return playback;
}

void vt_playback_destroy(struct vt_playback *playback)
{
	if (!playback)
		return;

	for (uint32_t i = 0; i < playback->record_count; i++)
		vt_record_destroy(playback->records[i]);
	free(playback->records);
	free(playback->idle);
	free(playback->ready);
	pthread_cond_destroy(&playback->moved);
	pthread_mutex_destroy(&playback->lock);
	free(playback);
}
