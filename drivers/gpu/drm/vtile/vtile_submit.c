// SPDX-License-Identifier: GPL-2.0

#include <linux/dma-fence-chain.h>

#include <drm/drm_exec.h>
#include <drm/drm_syncobj.h>

#include "vtile_args.h"
#include "vtile_gem.h"
#include "vtile_job.h"
#include "vtile_vm.h"

/* A syncobj that will receive the job's fence. */
struct vtile_signal {
	struct drm_syncobj *syncobj;
	struct dma_fence_chain *chain;
	u64 point;
};

/* What one call holds until it returns. */
struct vtile_submit {
	struct drm_file *file;
	struct drm_vtile_submit *args;
	struct vtile_job *job;
	struct drm_vtile_buffer *buffers;
	struct drm_gem_object **objects;
	struct vtile_signal *signals;
	struct vtile_target_set targets;
};

/* Copies a checked array from userspace, packed to elements of @size. NULL if it is empty. */
static void *vtile_copy_array(const struct drm_vtile_array *array, size_t size)
{
	char *copy;

	if (!array->count)
		return NULL;

	copy = vmemdup_array_user(u64_to_user_ptr(array->pointer), array->count, array->stride);
	if (IS_ERR(copy) || array->stride == size)
		return copy;

	for (u32 i = 0; i < array->count; i++) {
		const char *element = copy + i * array->stride;

		if (memchr_inv(element + size, 0, array->stride - size)) {
			kvfree(copy);
			return ERR_PTR(-E2BIG);
		}
		memmove(copy + i * size, element, size);
	}
	return copy;
}

/* Calls @add for each element, until one fails. */
static int vtile_submit_add_each(struct vtile_submit *submit, const struct drm_vtile_array *array,
				 size_t size,
				 int (*add)(struct vtile_submit *submit, const void *item, u32 i))
{
	char *elements = vtile_copy_array(array, size);
	int ret = 0;

	if (IS_ERR(elements))
		return PTR_ERR(elements);

	for (u32 i = 0; i < array->count && !ret; i++)
		ret = add(submit, elements + i * size, i);
	kvfree(elements);
	return ret;
}

static int vtile_submit_add_buffer(struct vtile_submit *submit, const void *element, u32 i)
{
	const struct drm_vtile_buffer *buffer = element;
	int ret = vtile_check_buffer(buffer);

	if (ret)
		return ret;

	submit->buffers[i] = *buffer;
	submit->objects[i] = drm_gem_object_lookup(submit->file, buffer->handle);
	return submit->objects[i] ? 0 : -ENOENT;
}

static bool vtile_submit_writes(struct vtile_submit *submit, u32 i)
{
	return submit->buffers[i].flags & DRM_VTILE_BUFFER_WRITE;
}

static int vtile_submit_add_target(struct vtile_submit *submit, const void *element, u32 unused)
{
	const struct drm_vtile_target *target = element;
	struct drm_gem_object *obj = drm_gem_object_lookup(submit->file, target->handle);
	int ret = -EINVAL;

	if (!obj)
		return -ENOENT;

	for (u32 i = 0; i < submit->args->buffers.count; i++) {
		if (submit->objects[i] == obj && vtile_submit_writes(submit, i)) {
			ret = vtile_target_set_add(&submit->targets, target, to_vtile_bo(obj)->id,
						   obj->size);
			break;
		}
	}
	drm_gem_object_put(obj);
	return ret;
}

static int vtile_submit_add_wait(struct vtile_submit *submit, const void *element, u32 unused)
{
	const struct drm_vtile_sync *sync = element;
	struct dma_fence *fence;
	int ret;

	if (sync->pad)
		return -EINVAL;

	/* drm_sched_job_add_syncobj_dependency() would cut the point to 32 bits. */
	ret = drm_syncobj_find_fence(submit->file, sync->handle, sync->point, 0, &fence);
	if (ret)
		return ret;

	return drm_sched_job_add_dependency(&submit->job->base, fence);
}

static int vtile_submit_add_signal(struct vtile_submit *submit, const void *element, u32 i)
{
	const struct drm_vtile_sync *sync = element;
	struct vtile_signal *signal = &submit->signals[i];

	if (sync->pad)
		return -EINVAL;

	signal->syncobj = drm_syncobj_find(submit->file, sync->handle);
	if (!signal->syncobj)
		return -ENOENT;
	if (!sync->point)
		return 0;

	signal->point = sync->point;
	signal->chain = dma_fence_chain_alloc();
	return signal->chain ? 0 : -ENOMEM;
}

static int vtile_submit_read_arrays(struct vtile_submit *submit)
{
	const struct drm_vtile_submit *args = submit->args;
	int ret;

	submit->buffers = kvcalloc(args->buffers.count, sizeof(*submit->buffers), GFP_KERNEL);
	submit->objects = kvcalloc(args->buffers.count, sizeof(*submit->objects), GFP_KERNEL);
	submit->signals = kvcalloc(args->signals.count, sizeof(*submit->signals), GFP_KERNEL);
	if (!submit->buffers || !submit->objects || !submit->signals)
		return -ENOMEM;

	ret = vtile_submit_add_each(submit, &args->buffers, sizeof(struct drm_vtile_buffer),
				    vtile_submit_add_buffer);
	if (ret)
		return ret;

	ret = vtile_submit_add_each(submit, &args->targets, sizeof(struct drm_vtile_target),
				    vtile_submit_add_target);
	if (ret)
		return ret;

	ret = vtile_submit_add_each(submit, &args->waits, sizeof(struct drm_vtile_sync),
				    vtile_submit_add_wait);
	if (ret)
		return ret;

	return vtile_submit_add_each(submit, &args->signals, sizeof(struct drm_vtile_sync),
				     vtile_submit_add_signal);
}

static void vtile_submit_free_arrays(struct vtile_submit *submit)
{
	for (u32 i = 0; submit->objects && i < submit->args->buffers.count; i++)
		drm_gem_object_put(submit->objects[i]);

	for (u32 i = 0; submit->signals && i < submit->args->signals.count; i++) {
		if (submit->signals[i].syncobj)
			drm_syncobj_put(submit->signals[i].syncobj);
		dma_fence_chain_free(submit->signals[i].chain);
	}

	kvfree(submit->signals);
	kvfree(submit->objects);
	kvfree(submit->buffers);
}

static int vtile_submit_lock_buffers(struct vtile_submit *submit, struct drm_exec *exec)
{
	u32 count = submit->args->buffers.count;
	struct vtile_job *job = submit->job;
	int ret = 0;

	drm_exec_until_all_locked(exec) {
		ret = drm_exec_prepare_array(exec, submit->objects, count, 1);
		drm_exec_retry_on_contention(exec);
		if (ret)
			return ret == -EALREADY ? -EINVAL : ret;
	}

	for (u32 i = 0; i < count && !ret; i++) {
		struct drm_gem_object *obj = submit->objects[i];
		bool write = vtile_submit_writes(submit, i);

		ret = vtile_working_set_add(job->memory, obj);
		if (!ret)
			ret = drm_sched_job_add_implicit_dependencies(&job->base, obj, write);
	}
	return ret;
}

static void vtile_submit_publish(struct vtile_submit *submit, struct dma_fence *fence)
{
	for (u32 i = 0; i < submit->args->buffers.count; i++)
		dma_resv_add_fence(submit->objects[i]->resv, fence,
				   vtile_submit_writes(submit, i) ? DMA_RESV_USAGE_WRITE :
								    DMA_RESV_USAGE_READ);

	for (u32 i = 0; i < submit->args->signals.count; i++) {
		struct vtile_signal *signal = &submit->signals[i];

		if (signal->chain)
			drm_syncobj_add_point(signal->syncobj, signal->chain, fence, signal->point);
		else
			drm_syncobj_replace_fence(signal->syncobj, fence);
		signal->chain = NULL;
	}
}

/* The job is the scheduler's from here on. */
static void vtile_submit_push(struct vtile_submit *submit)
{
	struct vtile_job *job = submit->job;
	struct vtile_ctx *ctx = job->ctx;

	/* The job's reference may be gone before the lock is dropped. */
	kref_get(&ctx->ref);
	mutex_lock(&ctx->submit_lock);

	vtile_job_arm(job, &submit->targets);
	submit->args->job = job->number;
	vtile_submit_publish(submit, &job->base.s_fence->finished);
	drm_sched_entity_push_job(&job->base);

	mutex_unlock(&ctx->submit_lock);
	vtile_ctx_put(ctx);
}

static int vtile_submit_queue(struct vtile_submit *submit)
{
	struct drm_exec exec;
	int ret;

	drm_exec_init(&exec, DRM_EXEC_INTERRUPTIBLE_WAIT, max(submit->args->buffers.count, 1U));
	ret = vtile_submit_lock_buffers(submit, &exec);
	if (!ret)
		vtile_submit_push(submit);
	drm_exec_fini(&exec);
	return ret;
}

int vtile_ioctl_submit(struct drm_device *drm, void *data, struct drm_file *file)
{
	struct vtile_submit submit = { .file = file, .args = data };
	int ret;

	ret = vtile_check_submit(submit.args);
	if (ret)
		return ret;

	submit.job = vtile_job_create(file, submit.args);
	if (IS_ERR(submit.job))
		return PTR_ERR(submit.job);

	ret = vtile_submit_read_arrays(&submit);
	if (!ret)
		ret = vtile_submit_queue(&submit);
	if (ret)
		vtile_job_abort(submit.job);

	vtile_submit_free_arrays(&submit);
	return ret;
}
