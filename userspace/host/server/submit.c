// SPDX-License-Identifier: MIT

#include "gem.h"
#include "queue.h"
#include "space.h"
#include "syncobj.h"

/* A submit call while it is being checked. Nothing outside it changes until commit(). */
struct submission {
	struct call *call;
	uint64_t serial;
	struct job *job;
	GPtrArray *handles;
	struct vtile_target_set targets;
	uint32_t signal_count;
	struct {
		struct syncobj *syncobj;
		uint64_t point;
	} signals[DRM_VTILE_MAX_SYNCS];
};

void job_free(struct job *job)
{
	g_ptr_array_unref(job->bindings);
	fence_put(job->dependencies);
	fence_put(job->done);
	context_put(job->context);
	g_free(job);
}

static int add_buffer(struct submission *submission, const void *element)
{
	const struct drm_vtile_buffer *buffer = element;
	struct handle *handle = ids_find(&submission->call->file->handles, buffer->handle);
	int error = vtile_check_buffer(buffer);

	if (error)
		return error;
	if (!handle)
		return -ENOENT;
	if (!handle->binding || handle->listed_in == submission->serial)
		return -EINVAL;

	handle->listed_in = submission->serial;
	handle->written = buffer->flags & DRM_VTILE_BUFFER_WRITE;
	g_ptr_array_add(submission->handles, handle);
	g_ptr_array_add(submission->job->bindings, binding_get(handle->binding));
	fence_accumulate(&submission->job->dependencies,
			 buffer_dependency(handle->buffer, handle->written));
	return 0;
}

static int add_target(struct submission *submission, const void *element)
{
	const struct drm_vtile_target *target = element;
	const struct handle *handle = ids_find(&submission->call->file->handles, target->handle);

	if (!handle)
		return -ENOENT;
	if (handle->listed_in != submission->serial || !handle->written)
		return -EINVAL;
	return vtile_target_set_add(&submission->targets, target, handle->buffer->inode,
				    handle->buffer->size);
}

static int find_syncobj(const struct submission *submission, const struct drm_vtile_sync *sync,
			struct syncobj **syncobj)
{
	*syncobj = ids_find(&submission->call->file->syncobjs, sync->handle);
	if (sync->pad)
		return -EINVAL;
	return *syncobj ? 0 : -ENOENT;
}

static int add_wait(struct submission *submission, const void *element)
{
	const struct drm_vtile_sync *sync = element;
	struct syncobj *syncobj;
	struct fence *fence;
	int error = find_syncobj(submission, sync, &syncobj);

	if (error)
		return error;
	fence = fence_find_point(syncobj->fence, sync->point);
	if (!fence)
		return -EINVAL;
	fence_accumulate(&submission->job->dependencies, fence);
	fence_put(fence);
	return 0;
}

static int add_signal(struct submission *submission, const void *element)
{
	const struct drm_vtile_sync *sync = element;
	uint32_t index = submission->signal_count++;

	submission->signals[index].point = sync->point;
	return find_syncobj(submission, sync, &submission->signals[index].syncobj);
}

/* Calls @add for each element, of which we know the first @size bytes. */
static int add_array(struct submission *submission, const struct drm_vtile_array *array,
		     size_t size, int (*add)(struct submission *submission, const void *element))
{
	size_t total = (size_t)array->count * array->stride;
	g_autofree char *elements = g_malloc(total);
	int error = copy_from_user(submission->call, elements, array->pointer, total);

	for (size_t offset = 0; !error && offset < total; offset += array->stride) {
		for (size_t byte = size; byte < array->stride; byte++)
			if (elements[offset + byte])
				return -E2BIG;

		/* The stride need not keep the elements aligned. */
		error = add(submission, memmove(elements, elements + offset, size));
	}
	return error;
}

static int add_arrays(struct submission *submission, const struct drm_vtile_submit *args)
{
	int error;

	error = add_array(submission, &args->buffers, sizeof(struct drm_vtile_buffer), add_buffer);
	if (error)
		return error;
	error = add_array(submission, &args->targets, sizeof(struct drm_vtile_target), add_target);
	if (error)
		return error;
	error = add_array(submission, &args->waits, sizeof(struct drm_vtile_sync), add_wait);
	if (error)
		return error;
	return add_array(submission, &args->signals, sizeof(struct drm_vtile_sync), add_signal);
}

static void commit(struct submission *submission, struct drm_vtile_submit *args)
{
	struct job *job = submission->job;
	struct vtile_tiling *tiling = &job->context->tiling;

	job->outcome.flags = args->flags;
	job->outcome.rebind = vtile_tiling_bind(tiling, &submission->targets, &device.limits,
						&device.params);
	if (job->outcome.rebind == VTILE_REBIND_RESIZED)
		device.last_sizing = *tiling;
	job->work = (struct vt_job){
		.commands = args->commands,
		.commands_size = args->commands_size,
		.cache_tile_width = tiling->values[VTILE_TILING_cache_tile_width],
		.cache_tile_height = tiling->values[VTILE_TILING_cache_tile_height],
	};

	job->done = fence_new();
	for (unsigned int i = 0; i < submission->handles->len; i++) {
		const struct handle *handle = submission->handles->pdata[i];

		buffer_add_fence(handle->buffer, job->done, handle->written);
	}
	for (uint32_t i = 0; i < submission->signal_count; i++)
		syncobj_attach(submission->signals[i].syncobj, job->done,
			       submission->signals[i].point);

	args->job = ++job->context->ledger->submitted;
	queue_push(job);
}

int submit_ioctl(struct call *call, void *argument)
{
	static uint64_t last_serial;
	struct drm_vtile_submit *args = argument;
	struct context *context = ids_find(&call->file->contexts, args->ctx);
	g_autoptr(GPtrArray) handles = g_ptr_array_new();
	struct submission submission = { call, ++last_serial, .handles = handles };
	int error = vtile_check_submit(args);

	if (error)
		return error;
	if (!context)
		return -ENOENT;
	if (context->resets)
		return -EIO;

	submission.job = g_new0(struct job, 1);
	submission.job->context = context_get(context);
	submission.job->bindings = g_ptr_array_new_with_free_func(binding_put);

	error = add_arrays(&submission, args);
	if (error)
		job_free(submission.job);
	else
		commit(&submission, args);
	return error;
}
