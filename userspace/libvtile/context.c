// SPDX-License-Identifier: MIT
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>
#include <xf86drm.h>

#include <drm/vtile_faults.h>

#include "internal.h"

struct vtile_context *vtile_context_create(struct vtile_device *device,
					   enum drm_vtile_priority priority)
{
	struct vtile_context *context = vtile_zalloc(sizeof(*context));
	struct drm_vtile_ctx_create args = { .priority = priority };
	struct drm_syncobj_create timeline = { 0 };

	if (!context)
		return NULL;
	if (vtile_ioctl(device, DRM_IOCTL_SYNCOBJ_CREATE, &timeline, "create a syncobj"))
		goto err_free;
	if (vtile_ioctl(device, DRM_IOCTL_VTILE_CTX_CREATE, &args, "create a context"))
		goto err_destroy_syncobj;
	context->device = device;
	context->id = args.id;
	context->syncobj = timeline.handle;

	pthread_mutex_lock(&device->lock);
	LIST_INSERT_HEAD(&device->contexts, context, link);
	pthread_mutex_unlock(&device->lock);
	return context;

err_destroy_syncobj:
	drmSyncobjDestroy(device->fd, timeline.handle);
err_free:
	free(context);
	return NULL;
}

void vtile_context_destroy(struct vtile_context *context)
{
	struct vtile_device *device;

	if (!context)
		return;
	device = context->device;
	/* Afterwards nothing could wait for the addresses that its jobs hold. */
	vtile_context_await(context, context->submitted, VTILE_FOREVER);
	pthread_mutex_lock(&device->lock);
	LIST_REMOVE(context, link);
	pthread_mutex_unlock(&device->lock);

	drmIoctl(device->fd, DRM_IOCTL_VTILE_CTX_DESTROY,
		 &(struct drm_vtile_ctx_destroy){ .id = context->id });
	drmSyncobjDestroy(device->fd, context->syncobj);
	for (int i = 0; i < VTILE_JOBS_IN_FLIGHT; i++)
		vtile_bo_destroy(context->commands[i]);
	free(context->versions.data);
	free(context);
}

uint32_t vtile_context_syncobj(const struct vtile_context *context)
{
	return context->syncobj;
}

int vtile_context_await(struct vtile_context *context, uint64_t job, int64_t deadline_ns)
{
	struct drm_syncobj_timeline_wait args = {
		.handles = (uintptr_t)&context->syncobj,
		.points = (uintptr_t)&job,
		.timeout_nsec = deadline_ns,
		.count_handles = 1,
	};

	if (!job)
		return 0;
	return vtile_ioctl(context->device, DRM_IOCTL_SYNCOBJ_TIMELINE_WAIT, &args,
			   "wait for a job");
}

#define FAULT_MEANING(name, meaning) meaning,

int vtile_context_check(struct vtile_context *context)
{
	static const char *const meanings[] = { VTILE_FAULTS(FAULT_MEANING) "an unknown fault" };
	struct drm_vtile_ctx_query args = { .id = context->id };
	int ret = vtile_ioctl(context->device, DRM_IOCTL_VTILE_CTX_QUERY, &args, "query a context");

	if (ret || args.failed_job == context->reported_failure)
		return ret;
	context->reported_failure = args.failed_job;
	return vtile_fail(EIO, "GPU fault in job %" PRIu64 " at address 0x%08x: %s",
			  context->reported_failure, args.fault_address,
			  meanings[MIN(args.fault, VTILE_FAULT_COUNT)]);
}

int vtile_context_wait(struct vtile_context *context, uint64_t job, int64_t deadline_ns)
{
	int ret;

	if (job > context->submitted)
		return vtile_fail(EINVAL, "job %" PRIu64 " has not been submitted", job);
	ret = vtile_context_await(context, job ? job : context->submitted, deadline_ns);
	return ret ? ret : vtile_context_check(context);
}

int vtile_context_counters(const struct vtile_context *context, uint64_t job,
			   struct vtile_counters *counters)
{
	struct drm_vtile_get_counters args = {
		.ctx = context->id,
		.count = VTILE_MAX_COUNTER_SLOTS,
		.job = job,
		.values = (uintptr_t)counters->values,
	};
	int ret;

	*counters = (struct vtile_counters){ .model = context->device->model };
	ret = vtile_ioctl(context->device, DRM_IOCTL_VTILE_GET_COUNTERS, &args, "read counters");
	if (!ret)
		counters->count = MIN(args.count, VTILE_MAX_COUNTER_SLOTS);
	return ret;
}

int vtile_context_tiling(const struct vtile_context *context, uint64_t values[VTILE_TILING_COUNT])
{
	struct drm_vtile_get_tiling args = {
		.ctx = context->id,
		.count = VTILE_TILING_COUNT,
		.values = (uintptr_t)values,
	};

	memset(values, 0, VTILE_TILING_COUNT * sizeof(*values));
	return vtile_ioctl(context->device, DRM_IOCTL_VTILE_GET_TILING, &args, "read the tiling");
}
