// SPDX-License-Identifier: GPL-2.0

#include <linux/slab.h>

#include <drm/drm_file.h>
#include <drm/drm_managed.h>

#include "vtile_fence.h"
#include "vtile_job.h"
#include "vtile_ring.h"
#include "vtile_trace.h"
#include "vtile_vm.h"

/**
 * DOC: Jobs
 *
 * Each context is an entity of one &drm_gpu_scheduler, which waits for a job's
 * dependencies and then hands it to the ring. Everything that a job needs is
 * allocated when it is submitted, so nothing on the way to its fence can fail or
 * wait for memory. Its counters are in the ledger before that fence signals.
 *
 * Jobs keep their context alive. Destroying a context or closing a file therefore
 * never waits, and every job, even a cancelled one, passes through the ring in
 * order.
 */

static struct vtile_job *to_vtile_job(struct drm_sched_job *base)
{
	return container_of(base, struct vtile_job, base);
}

/* Makes a job with no buffers or dependencies yet. */
struct vtile_job *vtile_job_create(struct drm_file *file, const struct drm_vtile_submit *args)
{
	struct vtile_file *vfile = file->driver_priv;
	struct vtile_job *job;
	int ret;

	job = kzalloc(sizeof(*job), GFP_KERNEL_ACCOUNT);
	if (!job)
		return ERR_PTR(-ENOMEM);

	job->commands = args->commands;
	job->commands_size = args->commands_size;
	job->outcome.flags = args->flags;
	strscpy(job->label, args->label);

	ret = -ENOENT;
	job->ctx = vtile_ctx_lookup(&vfile->contexts, args->ctx);
	if (!job->ctx)
		goto err_free_job;

	ret = -EIO;
	if (atomic_read(&job->ctx->resets) || vtile_ring_is_dead(job->ctx->vdev->ring))
		goto err_put_ctx;

	ret = -ENOMEM;
	job->done = kmalloc(sizeof(*job->done), GFP_KERNEL_ACCOUNT);
	if (!job->done)
		goto err_put_ctx;

	job->memory = vtile_working_set_create(vfile->vm, args->buffers.count);
	if (!job->memory)
		goto err_free_fence;

	ret = drm_sched_job_init(&job->base, &job->ctx->entity, 1, vfile, file->client_id);
	if (ret)
		goto err_release_memory;
	return job;

err_release_memory:
	vtile_working_set_release(job->memory);
err_free_fence:
	kfree(job->done);
err_put_ctx:
	vtile_ctx_put(job->ctx);
err_free_job:
	kfree(job);
	return ERR_PTR(ret);
}

/* Undoes vtile_job_create(). */
void vtile_job_abort(struct vtile_job *job)
{
	drm_sched_job_cleanup(&job->base);
	vtile_working_set_release(job->memory);
	kfree(job->done);
	vtile_ctx_put(job->ctx);
	kfree(job);
}

/**
 * vtile_job_arm() - Commit to a job: bind its targets, and give it a number and fences.
 * @job: The job, which must be pushed before the context's submit lock is dropped.
 * @targets: Its targets.
 */
void vtile_job_arm(struct vtile_job *job, const struct vtile_target_set *targets)
{
	struct vtile_ctx *ctx = job->ctx;
	struct vtile_device *vdev = ctx->vdev;
	enum vtile_rebind rebind;

	lockdep_assert_held(&ctx->submit_lock);

	spin_lock_irq(&vdev->stats_lock);
	job->number = ++ctx->ledger->submitted;
	rebind = vtile_tiling_bind(&ctx->tiling, targets, &vdev->tile_limits, vdev->params);
	if (rebind == VTILE_REBIND_RESIZED)
		vdev->last_tiling = ctx->tiling;
	spin_unlock_irq(&vdev->stats_lock);

	job->outcome.rebind = rebind;
	job->tile_width = ctx->tiling.values[VTILE_TILING_cache_tile_width];
	job->tile_height = ctx->tiling.values[VTILE_TILING_cache_tile_height];
	if (rebind != VTILE_REBIND_NONE)
		trace_vtile_rebind(job);

	vtile_fence_init(job->done, ctx->timeline, job->number);
	drm_sched_job_arm(&job->base);
	trace_vtile_job_submit(job);
}

/**
 * vtile_job_finish() - End a job that the device no longer runs. It may be freed at once.
 * @job: The job, with its outcome filled in.
 * @counters: The device's counters for it, or NULL.
 * @error: What its fence is to carry.
 */
void vtile_job_finish(struct vtile_job *job, const u64 *counters, int error)
{
	struct vtile_device *vdev = job->ctx->vdev;
	unsigned long flags;

	trace_vtile_job_finish(job);

	spin_lock_irqsave(&vdev->stats_lock, flags);
	vtile_ledger_record(job->ctx->ledger, &job->outcome, counters, vdev->totals);
	spin_unlock_irqrestore(&vdev->stats_lock, flags);

	vtile_working_set_release(job->memory);
	vtile_fence_signal(job->done, error);
}

static struct dma_fence *vtile_sched_run_job(struct drm_sched_job *base)
{
	struct vtile_job *job = to_vtile_job(base);
	bool cookie = dma_fence_begin_signalling();

	vtile_ring_push(job->ctx->vdev->ring, job);
	dma_fence_end_signalling(cookie);
	return dma_fence_get(job->done);
}

static void vtile_sched_free_job(struct drm_sched_job *base)
{
	struct vtile_job *job = to_vtile_job(base);

	drm_sched_job_cleanup(base);
	dma_fence_put(job->done);
	vtile_ctx_put(job->ctx);
	kfree(job);
}

static const struct drm_sched_backend_ops vtile_sched_ops = {
	.run_job = vtile_sched_run_job,
	.free_job = vtile_sched_free_job,
};

/* Jobs hold the device through their fences, so none is left by now. */
static void vtile_sched_fini(struct drm_device *drm, void *sched)
{
	drm_sched_fini(sched);
}

int vtile_sched_init(struct vtile_device *vdev)
{
	const struct drm_sched_init_args args = {
		.ops = &vtile_sched_ops,
		.num_rqs = DRM_SCHED_PRIORITY_COUNT,
		.credit_limit = VTILE_RING_DEPTH,
		/* The ring has its own watchdog. */
		.timeout = MAX_SCHEDULE_TIMEOUT,
		.name = "vtile-render",
		.dev = vdev->drm.dev,
	};
	int ret;

	ret = drm_sched_init(&vdev->sched, &args);
	if (ret)
		return ret;

	return drmm_add_action_or_reset(&vdev->drm, vtile_sched_fini, &vdev->sched);
}
