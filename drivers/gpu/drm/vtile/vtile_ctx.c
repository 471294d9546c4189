// SPDX-License-Identifier: GPL-2.0

#include <linux/capability.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include <drm/drm_auth.h>
#include <drm/drm_file.h>

#include "vtile_args.h"
#include "vtile_ctx.h"
#include "vtile_fence.h"

static enum drm_sched_priority vtile_sched_priority(enum drm_vtile_priority priority)
{
	switch (priority) {
	case DRM_VTILE_PRIORITY_LOW:
		return DRM_SCHED_PRIORITY_LOW;
	case DRM_VTILE_PRIORITY_HIGH:
		return DRM_SCHED_PRIORITY_HIGH;
	default:
		return DRM_SCHED_PRIORITY_NORMAL;
	}
}

static struct vtile_ctx *vtile_ctx_create(struct vtile_device *vdev, u32 priority)
{
	struct drm_gpu_scheduler *sched = &vdev->sched;
	struct vtile_ctx *ctx;
	int ret = -ENOMEM;

	ctx = kzalloc(sizeof(*ctx), GFP_KERNEL_ACCOUNT);
	if (!ctx)
		return ERR_PTR(-ENOMEM);

	kref_init(&ctx->ref);
	ctx->vdev = vdev;
	ctx->priority = priority;
	ctx->pid = task_tgid_nr(current);
	get_task_comm(ctx->comm, current);
	mutex_init(&ctx->submit_lock);
	vtile_tiling_init(&ctx->tiling, &vdev->tile_limits, vdev->params);

	ctx->ledger = kvzalloc(vtile_ledger_size(vdev->counter_slots), GFP_KERNEL_ACCOUNT);
	if (!ctx->ledger)
		goto err_free_ctx;
	ctx->ledger->slots = vdev->counter_slots;

	ctx->timeline = vtile_timeline_create(&vdev->drm);
	if (!ctx->timeline)
		goto err_free_ledger;

	ret = drm_sched_entity_init(&ctx->entity, vtile_sched_priority(priority), &sched, 1, NULL);
	if (ret)
		goto err_put_timeline;

	ret = xa_alloc(&vdev->contexts, &ctx->hw_id, ctx, XA_LIMIT(0, VTILE_MAX_CONTEXTS - 1),
		       GFP_KERNEL);
	if (ret)
		goto err_fini_entity;
	return ctx;

err_fini_entity:
	drm_sched_entity_fini(&ctx->entity);
err_put_timeline:
	vtile_timeline_put(ctx->timeline);
err_free_ledger:
	kvfree(ctx->ledger);
err_free_ctx:
	kfree(ctx);
	return ERR_PTR(ret);
}

static void vtile_ctx_release(struct kref *ref)
{
	struct vtile_ctx *ctx = container_of(ref, struct vtile_ctx, ref);

	xa_erase(&ctx->vdev->contexts, ctx->hw_id);
	drm_sched_entity_fini(&ctx->entity);
	vtile_timeline_put(ctx->timeline);
	mutex_destroy(&ctx->submit_lock);
	kvfree(ctx->ledger);
	kfree(ctx);
}

void vtile_ctx_put(struct vtile_ctx *ctx)
{
	kref_put(&ctx->ref, vtile_ctx_release);
}

/* Takes a reference to a context in a file's or the device's table. NULL if there is none. */
struct vtile_ctx *vtile_ctx_lookup(struct xarray *contexts, unsigned long id)
{
	struct vtile_ctx *ctx;

	xa_lock(contexts);
	ctx = xa_load(contexts, id);
	if (ctx && !kref_get_unless_zero(&ctx->ref))
		ctx = NULL;
	xa_unlock(contexts);
	return ctx;
}

static struct xarray *vtile_file_contexts(struct drm_file *file)
{
	struct vtile_file *vfile = file->driver_priv;

	return &vfile->contexts;
}

/* Queued jobs still run, as others may await their results, unless a signal ended their process. */
void vtile_ctx_close_all(struct vtile_file *vfile)
{
	struct vtile_ctx *ctx;
	unsigned long id;

	xa_for_each(&vfile->contexts, id, ctx) {
		if (current->flags & PF_SIGNALED)
			WRITE_ONCE(ctx->cancelled, true);
		vtile_ctx_put(ctx);
	}
	xa_destroy(&vfile->contexts);
}

int vtile_ioctl_ctx_create(struct drm_device *drm, void *data, struct drm_file *file)
{
	struct drm_vtile_ctx_create *args = data;
	bool privileged = args->priority == DRM_VTILE_PRIORITY_HIGH &&
			  (drm_is_current_master(file) || capable(CAP_SYS_NICE));
	struct vtile_ctx *ctx;
	int ret;

	ret = vtile_check_priority(args->priority, privileged);
	if (ret)
		return ret;

	ctx = vtile_ctx_create(to_vtile_device(drm), args->priority);
	ret = PTR_ERR_OR_ZERO(ctx);
	if (!ret) {
		ret = xa_alloc(vtile_file_contexts(file), &args->id, ctx,
			       XA_LIMIT(1, VTILE_MAX_FILE_CONTEXTS), GFP_KERNEL);
		if (ret)
			vtile_ctx_put(ctx);
	}
	return ret == -EBUSY ? -ENOSPC : ret;
}

int vtile_ioctl_ctx_destroy(struct drm_device *drm, void *data, struct drm_file *file)
{
	struct drm_vtile_ctx_destroy *args = data;
	struct vtile_ctx *ctx;

	if (args->pad)
		return -EINVAL;

	ctx = xa_erase(vtile_file_contexts(file), args->id);
	if (!ctx)
		return -ENOENT;

	vtile_ctx_put(ctx);
	return 0;
}

int vtile_ioctl_ctx_query(struct drm_device *drm, void *data, struct drm_file *file)
{
	struct drm_vtile_ctx_query *args = data;
	struct vtile_ctx *ctx = vtile_ctx_lookup(vtile_file_contexts(file), args->id);

	if (!ctx)
		return -ENOENT;

	spin_lock_irq(&ctx->vdev->stats_lock);
	vtile_ledger_query(ctx->ledger, args);
	spin_unlock_irq(&ctx->vdev->stats_lock);
	args->resets = atomic_read(&ctx->resets);

	vtile_ctx_put(ctx);
	return 0;
}

/* Copies as many of @count values as there is @room for, and returns @count there. */
static int vtile_copy_values(u64 to, u32 *room, const u64 *values, u32 count)
{
	if (copy_to_user(u64_to_user_ptr(to), values, array_size(min(*room, count), sizeof(u64))))
		return -EFAULT;

	*room = count;
	return 0;
}

static int vtile_ctx_get_counters(struct vtile_ctx *ctx, struct drm_vtile_get_counters *args)
{
	u32 slots = ctx->vdev->counter_slots;
	u64 *copy = kmalloc_array(slots, sizeof(*copy), GFP_KERNEL);
	const u64 *values;
	int ret;

	if (!copy)
		return -ENOMEM;

	spin_lock_irq(&ctx->vdev->stats_lock);
	ret = vtile_ledger_find(ctx->ledger, args->job, &values);
	if (!ret)
		memcpy(copy, values, slots * sizeof(*copy));
	spin_unlock_irq(&ctx->vdev->stats_lock);

	if (!ret)
		ret = vtile_copy_values(args->values, &args->count, copy, slots);
	kfree(copy);
	return ret;
}

int vtile_ioctl_get_counters(struct drm_device *drm, void *data, struct drm_file *file)
{
	struct drm_vtile_get_counters *args = data;
	struct vtile_ctx *ctx = vtile_ctx_lookup(vtile_file_contexts(file), args->ctx);
	int ret;

	if (!ctx)
		return -ENOENT;

	ret = vtile_ctx_get_counters(ctx, args);
	vtile_ctx_put(ctx);
	return ret;
}

int vtile_ioctl_get_tiling(struct drm_device *drm, void *data, struct drm_file *file)
{
	struct drm_vtile_get_tiling *args = data;
	struct vtile_ctx *ctx = vtile_ctx_lookup(vtile_file_contexts(file), args->ctx);
	u64 values[VTILE_TILING_COUNT];

	if (!ctx)
		return -ENOENT;

	spin_lock_irq(&ctx->vdev->stats_lock);
	memcpy(values, ctx->tiling.values, sizeof(values));
	spin_unlock_irq(&ctx->vdev->stats_lock);
	vtile_ctx_put(ctx);

	return vtile_copy_values(args->values, &args->count, values, ARRAY_SIZE(values));
}
