// SPDX-License-Identifier: MIT
/* The scheduler: one thread that runs ready jobs by priority, then by age. */

#include "queue.h"

#include "space.h"
#include "wait.h"

/* How many times the watchdog looks within the shorter of its two limits. */
#define LOOKS_PER_LIMIT 4

static struct {
	GThread *thread;
	GCond wake;
	GCond drained;
	GCond faulted;
	GQueue contexts; /* those with jobs */
	GSList *retired_models;
	uint64_t last_order;
	uint32_t lost_page; /* that the running job is being stopped for, or zero */
	bool stopping;
	bool abandoned;
} queue;

static struct {
	bool running;
	bool hung;
	int64_t started_at;
	int64_t progressed_at;
	int64_t due_at;
	uint32_t progress;
} watchdog = { .due_at = NEVER };

void queue_push(struct job *job)
{
	if (g_queue_is_empty(&job->context->jobs))
		g_queue_push_tail(&queue.contexts, job->context);
	job->order = ++queue.last_order;
	g_queue_push_tail(&job->context->jobs, job);
	g_cond_signal(&queue.wake);
}

static bool queue_is_idle(void)
{
	return g_queue_is_empty(&queue.contexts);
}

void queue_abandon(void)
{
	queue.abandoned = true;
	vt_engine_set_cancel(device.engine, true);
}

void queue_fault_running_job(uint32_t address)
{
	queue.lost_page = address;
	vt_engine_set_cancel(device.engine, true);
	while (queue.lost_page)
		g_cond_wait(&queue.faulted, &device.lock);
}

void queue_retire_model(struct vt_context *model)
{
	queue.retired_models = g_slist_prepend(queue.retired_models, model);
	g_cond_signal(&queue.wake);
}

/* As in a paused VM, the time for which we were stopped, as by Ctrl-Z, counts against no job. */
static void discount_lateness(int64_t now)
{
	int64_t late = MAX(now - watchdog.due_at, 0);

	watchdog.started_at = MIN(watchdog.started_at + late, now);
	watchdog.progressed_at = MIN(watchdog.progressed_at + late, now);
}

int64_t queue_watch(void)
{
	int64_t hang = device.params.hang_ms * NS_PER_MS;
	int64_t limit = device.params.job_limit_ms * NS_PER_MS;
	uint32_t progress = vt_engine_progress(device.engine);
	int64_t now = now_ns();

	discount_lateness(now);
	watchdog.due_at = queue_is_idle() ? NEVER : now + MIN(hang, limit) / LOOKS_PER_LIMIT;

	if (progress != watchdog.progress) {
		watchdog.progress = progress;
		watchdog.progressed_at = now;
	}
	if (watchdog.running &&
	    (now - watchdog.progressed_at >= hang || now - watchdog.started_at >= limit)) {
		watchdog.hung = true;
		vt_engine_set_cancel(device.engine, true);
	}
	return watchdog.due_at;
}

static bool runs_before(const struct job *a, const struct job *b)
{
	static const int rank[] = {
		[DRM_VTILE_PRIORITY_HIGH] = 0,
		[DRM_VTILE_PRIORITY_NORMAL] = 1,
		[DRM_VTILE_PRIORITY_LOW] = 2,
	};
	int difference = rank[a->context->priority] - rank[b->context->priority];

	return difference ? difference < 0 : a->order < b->order;
}

/* Every fence belongs to an earlier job, so the oldest job is always ready. */
static struct job *pick_job(void)
{
	struct job *best = NULL;

	for (GList *link = queue.contexts.head; link; link = link->next) {
		struct context *context = link->data;
		struct job *job = g_queue_peek_head(&context->jobs);

		if ((!job->dependencies || fence_poll(job->dependencies)) &&
		    (!best || runs_before(job, best)))
			best = job;
	}
	return best;
}

static void execute(struct job *job, struct vt_job_result *result)
{
	struct context *context = job->context;

	if (!context->model)
		context->model = vt_context_create(device.engine);

	if (context->model)
		vt_engine_run(device.engine, context->model, &context->space->memory, &job->work,
			      result);
	else
		result->fault = VTILE_FAULT_MEMORY;
}

/* Returns the error for the job's fence. */
static int run_watched(struct job *job, struct vt_job_result *result)
{
	bool guilty;

	watchdog.running = true;
	watchdog.started_at = watchdog.progressed_at = now_ns();

	job->context->space->running_job = job->order;
	g_mutex_unlock(&device.lock);
	execute(job, result);
	g_mutex_lock(&device.lock);
	job->context->space->running_job = 0;

	if (queue.lost_page) {
		*result = (struct vt_job_result){ .fault = VTILE_FAULT_PAGE_READ,
						  .fault_address = queue.lost_page };
		queue.lost_page = 0;
		g_cond_signal(&queue.faulted);
	}

	/* A job that ended by itself just as it was cancelled is let off. */
	guilty = watchdog.hung && result->fault == VTILE_FAULT_CANCELLED;
	if (guilty) {
		fprintf(stderr, "vtile-host: a job timed out; resetting the GPU\n");
		memset(result->counters, 0, sizeof(result->counters));
		job->context->resets++;
	}
	vt_engine_set_cancel(device.engine, queue.abandoned);
	watchdog.running = watchdog.hung = false;
	return guilty ? -ETIME : vtile_fault_errno(result->fault);
}

static void run_job(struct job *job)
{
	struct context *context = job->context;
	struct vt_job_result result = { .fault = VTILE_FAULT_CANCELLED };
	int error = context->resets ? -ECANCELED : run_watched(job, &result);

	job->outcome.fault = result.fault;
	job->outcome.fault_address = result.fault_address;
	vtile_ledger_record(context->ledger, &job->outcome, (const __u64 *)result.counters,
			    debugfs_counters());
	fence_signal(job->done, error);

	g_queue_pop_head(&context->jobs);
	if (g_queue_is_empty(&context->jobs))
		g_queue_remove(&queue.contexts, context);
	job_free(job);
	waits_settle();
}

static void *queue_main(void *unused)
{
	g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&device.lock);

	for (;;) {
		struct job *job = pick_job();

		g_clear_slist(&queue.retired_models, (GDestroyNotify)vt_context_destroy);
		if (job)
			run_job(job);
		else if (queue.stopping)
			break;
		else
			g_cond_wait(&queue.wake, &device.lock);
	}
	g_cond_signal(&queue.drained);
	return NULL;
}

void queue_start(void)
{
	queue.thread = g_thread_new("vtile-queue", queue_main, NULL);
}

void queue_stop(void)
{
	queue.stopping = true;
	g_cond_signal(&queue.wake);
	while (!queue_is_idle())
		g_cond_wait_until(&queue.drained, &device.lock, queue_watch() / NS_PER_US);

	g_mutex_unlock(&device.lock);
	g_thread_join(queue.thread);
	g_mutex_lock(&device.lock);
}
