// SPDX-License-Identifier: MIT
#include "gpu/runtime/workers.h"

#include <pmmintrin.h>
#include <signal.h>
#include <stdlib.h>

#include "gpu/util.h"

/* Some tens of microseconds: it spans the gap between a job's phases, and costs less than sleep. */
#define SPINS 2000

struct worker {
	struct vt_workers *pool;
	pthread_t thread;
	unsigned int number;
};

struct vt_workers {
	struct vt_control *control;
	_Atomic uint32_t next_item;

	pthread_mutex_t lock; /* for writing the rest */
	pthread_cond_t started, finished;
	_Atomic uint32_t generation; /* counts runs */
	_Atomic uint32_t helping; /* threads in the current run, besides the caller */
	bool open; /* a thread that wakes after the run has closed stays out of it */
	bool stopping;
	vt_work_fn *work;
	void *data;
	uint32_t items;

	unsigned int count;
	struct worker workers[];
};

unsigned int vt_set_float_mode(void)
{
	unsigned int old = _mm_getcsr();

	_mm_setcsr(_MM_MASK_MASK | _MM_ROUND_NEAREST | _MM_FLUSH_ZERO_ON | _MM_DENORMALS_ZERO_ON);
	return old;
}

static void take_items(struct vt_workers *pool, unsigned int worker)
{
	while (vt_control_checkpoint(pool->control)) {
		uint32_t item = pool->next_item++;

		if (item >= pool->items)
			return;
		pool->work(pool->data, worker, item);
	}
}

/* Waits for a run after @seen and joins it. Returns false when the pool stops. */
static bool join_run(struct vt_workers *pool, uint32_t *seen)
{
	bool joined;

	for (unsigned int spin = 0; spin < SPINS && pool->generation == *seen; spin++)
		_mm_pause();

	pthread_mutex_lock(&pool->lock);
	while (!pool->stopping && (pool->generation == *seen || !pool->open))
		pthread_cond_wait(&pool->started, &pool->lock);
	*seen = pool->generation;
	joined = !pool->stopping;
	pool->helping += joined;
	pthread_mutex_unlock(&pool->lock);
	return joined;
}

static void *worker_main(void *data)
{
	struct worker *worker = data;
	struct vt_workers *pool = worker->pool;
	uint32_t seen = 0;

	pthread_setname_np(pthread_self(), "vtile-worker");
	vt_set_float_mode();
	while (join_run(pool, &seen)) {
		vt_control_enter(pool->control);
		take_items(pool, worker->number);
		vt_control_leave(pool->control);

		pthread_mutex_lock(&pool->lock);
		if (!--pool->helping)
			pthread_cond_signal(&pool->finished);
		pthread_mutex_unlock(&pool->lock);
	}
	return NULL;
}

static void close_run(struct vt_workers *pool)
{
	vt_control_leave(pool->control);
	for (unsigned int spin = 0; spin < SPINS && pool->helping; spin++)
		_mm_pause();

	pthread_mutex_lock(&pool->lock);
	pool->open = false;
	while (pool->helping)
		pthread_cond_wait(&pool->finished, &pool->lock);
	pthread_mutex_unlock(&pool->lock);
	vt_control_enter(pool->control);
}

void vt_workers_run(struct vt_workers *pool, vt_work_fn *work, void *data, uint32_t items)
{
	bool shared = items > 1 && pool->count > 1;

	pthread_mutex_lock(&pool->lock);
	pool->work = work;
	pool->data = data;
	pool->items = items;
	pool->next_item = 0;
	pool->open = shared;
	pool->generation += shared;
	pthread_mutex_unlock(&pool->lock);
	for (unsigned int i = 1; i < MIN(items, pool->count); i++)
		pthread_cond_signal(&pool->started);

	take_items(pool, 0);
	if (shared)
		close_run(pool);
}

struct vt_workers *vt_workers_create(unsigned int count, struct vt_control *control)
{
	struct vt_workers *pool = calloc(1, sizeof(*pool) + count * sizeof(pool->workers[0]));
	sigset_t all, old;

	if (!pool)
		return NULL;
	pool->control = control;
	pthread_mutex_init(&pool->lock, NULL);
	pthread_cond_init(&pool->started, NULL);
	pthread_cond_init(&pool->finished, NULL);

	/* Signals belong to the program that the library is in. */
	sigfillset(&all);
	sigdelset(&all, SIGSEGV);
	sigdelset(&all, SIGBUS);
	pthread_sigmask(SIG_SETMASK, &all, &old);
	for (pool->count = 1; pool->count < count; pool->count++) {
		struct worker *worker = &pool->workers[pool->count];

		*worker = (struct worker){ .pool = pool, .number = pool->count };
		if (pthread_create(&worker->thread, NULL, worker_main, worker))
			break;
	}
	pthread_sigmask(SIG_SETMASK, &old, NULL);

	if (pool->count < count) {
		vt_workers_destroy(pool);
		return NULL;
	}
	return pool;
}

void vt_workers_destroy(struct vt_workers *pool)
{
	if (!pool)
		return;

	pthread_mutex_lock(&pool->lock);
	pool->stopping = true;
	pthread_cond_broadcast(&pool->started);
	pthread_mutex_unlock(&pool->lock);
	for (unsigned int i = 1; i < pool->count; i++)
		pthread_join(pool->workers[i].thread, NULL);

	pthread_cond_destroy(&pool->finished);
	pthread_cond_destroy(&pool->started);
	pthread_mutex_destroy(&pool->lock);
	free(pool);
}
