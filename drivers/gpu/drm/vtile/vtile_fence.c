// SPDX-License-Identifier: GPL-2.0

#include <linux/module.h>
#include <linux/slab.h>
#include <linux/workqueue.h>

#include <drm/drm_drv.h>

#include "vtile_fence.h"

/**
 * DOC: Fence lifetime
 *
 * Userspace can keep a fence in a sync file or a dma-buf long after it has closed
 * the device, and the scheduler's fences point at the scheduler. Each of those
 * holds its job's hardware fence, which holds its context's timeline, which holds
 * the &drm_device and the module. So the module cannot be unloaded, and an unbound
 * device is not freed, while any of its fences exists.
 */

struct vtile_timeline {
	struct kref ref;
	struct drm_device *drm;
	u64 context;
	spinlock_t lock; /* of its fences */
	struct work_struct free_work;
};

/* A fence may be put anywhere, but releasing the device sleeps and flushes its own queues. */
static struct workqueue_struct *vtile_timeline_wq;

int vtile_fence_module_init(void)
{
	vtile_timeline_wq = alloc_workqueue("vtile-timeline", 0, 0);
	return vtile_timeline_wq ? 0 : -ENOMEM;
}

void vtile_fence_module_exit(void)
{
	destroy_workqueue(vtile_timeline_wq);
}

static void vtile_timeline_free(struct work_struct *work)
{
	struct vtile_timeline *timeline = container_of(work, struct vtile_timeline, free_work);

	drm_dev_put(timeline->drm);
	kfree(timeline);
	/* Unloading waits for this function to return, in vtile_fence_module_exit(). */
	module_put(THIS_MODULE);
}

static void vtile_timeline_release(struct kref *ref)
{
	queue_work(vtile_timeline_wq, &container_of(ref, struct vtile_timeline, ref)->free_work);
}

struct vtile_timeline *vtile_timeline_create(struct drm_device *drm)
{
	struct vtile_timeline *timeline = kzalloc(sizeof(*timeline), GFP_KERNEL);

	if (!timeline)
		return NULL;

	kref_init(&timeline->ref);
	timeline->drm = drm;
	timeline->context = dma_fence_context_alloc(1);
	spin_lock_init(&timeline->lock);
	INIT_WORK(&timeline->free_work, vtile_timeline_free);
	drm_dev_get(drm);
	__module_get(THIS_MODULE);
	return timeline;
}

void vtile_timeline_put(struct vtile_timeline *timeline)
{
	kref_put(&timeline->ref, vtile_timeline_release);
}

static const char *vtile_fence_name(struct dma_fence *fence)
{
	return KBUILD_MODNAME;
}

static void vtile_fence_release(struct dma_fence *fence)
{
	struct vtile_timeline *timeline = container_of(fence->lock, struct vtile_timeline, lock);

	dma_fence_free(fence);
	vtile_timeline_put(timeline);
}

static const struct dma_fence_ops vtile_fence_ops = {
	.use_64bit_seqno = true,
	.get_driver_name = vtile_fence_name,
	.get_timeline_name = vtile_fence_name,
	.release = vtile_fence_release,
};

/* @fence comes from kmalloc(), made early because nothing may fail once a job has a number. */
void vtile_fence_init(struct dma_fence *fence, struct vtile_timeline *timeline, u64 seqno)
{
	kref_get(&timeline->ref);
	dma_fence_init(fence, &vtile_fence_ops, &timeline->lock, timeline->context, seqno);
}

void vtile_fence_signal(struct dma_fence *fence, int error)
{
	/* Its job may be freed as soon as the callbacks have run. */
	dma_fence_get(fence);
	if (error)
		dma_fence_set_error(fence, error);
	dma_fence_signal(fence);
	dma_fence_put(fence);
}
