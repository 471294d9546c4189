// SPDX-License-Identifier: MIT
/*
 * Packets are recorded in ordinary memory, and copied to a command buffer on
 * submit: only then is it known which invalidations must go before them.
 */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#include "internal.h"

#define INVALIDATE_SIZE (sizeof(uint32_t) + sizeof(struct vtile_packet_invalidate))
#define GROWTH 4096

_Static_assert(GROWTH > sizeof(struct vtile_packet_begin_pass), "the largest packet must fit");

struct job {
	struct vtile_job base;
	struct vtile_context *context;
	struct array packets;
	struct array buffers; /* of struct drm_vtile_buffer */
	struct array bos; /* of struct bo *, in the same order */
	struct array positions; /* of uint32_t, by handle; stale unless @buffers agrees */
	struct array waits; /* of struct drm_vtile_sync */
	struct drm_vtile_target targets[DRM_VTILE_MAX_TARGETS];
	uint32_t buffer_count, wait_count, target_count;
	int error;
	const char *cause;
};

struct vtile_job *vtile_job_create(struct vtile_context *context)
{
	struct job *job = vtile_zalloc(sizeof(*job));

	if (!job)
		return NULL;
	job->context = context;
	return &job->base;
}

void vtile_job_destroy(struct vtile_job *job)
{
	struct job *self = (struct job *)job;

	if (!self)
		return;
	free(self->packets.data);
	free(self->buffers.data);
	free(self->bos.data);
	free(self->positions.data);
	free(self->waits.data);
	free(self);
}

static bool spoil(struct job *job, int error, const char *cause)
{
	job->error = error;
	job->cause = cause;
	return false;
}

static bool reserve(struct job *job, struct array *array, size_t count, size_t size)
{
	return !vtile_array_reserve(array, count * size) || spoil(job, ENOMEM, "out of memory");
}

static size_t recorded_size(const struct job *job)
{
	return job->packets.size - job->base.room;
}

static void seek(struct job *job, size_t offset)
{
	job->base.next = (char *)job->packets.data + offset;
	job->base.room = job->packets.size - offset;
}

bool vtile_job_grow(struct vtile_job *job)
{
	struct job *self = (struct job *)job;
	size_t size = recorded_size(self);

	/* Submit will refuse it. */
	if (size > VTILE_MAX_COMMANDS_SIZE || !reserve(self, &self->packets, size + GROWTH, 1))
		return false;
	seek(self, size);
	return true;
}

static void add_buffer(struct job *job, struct vtile_bo *bo, uint32_t flags)
{
	uint32_t count = job->buffer_count;

	if (!reserve(job, &job->buffers, count + 1, sizeof(struct drm_vtile_buffer)) ||
	    !reserve(job, &job->bos, count + 1, sizeof(struct bo *)) ||
	    !reserve(job, &job->positions, bo->handle + 1, sizeof(uint32_t)) ||
	    !reserve(job, &job->context->versions, bo->handle + 1, sizeof(uint64_t)))
		return;
	((struct drm_vtile_buffer *)job->buffers.data)[count] =
		(struct drm_vtile_buffer){ bo->handle, flags };
	((struct bo **)job->bos.data)[count] = (struct bo *)bo;
	((uint32_t *)job->positions.data)[bo->handle] = count;
	job->buffer_count++;
}

uint32_t vtile_job_use(struct vtile_job *job, struct vtile_bo *bo, unsigned int access)
{
	struct job *self = (struct job *)job;
	struct drm_vtile_buffer *buffers = self->buffers.data;
	uint32_t position = UINT32_MAX;

	if (bo->handle < self->positions.size / sizeof(position))
		position = ((uint32_t *)self->positions.data)[bo->handle];
	if (position < self->buffer_count && buffers[position].handle == bo->handle)
		buffers[position].flags |= access;
	else
		add_buffer(self, bo, access);
	return bo->address;
}

static struct vtile_bo *use_surface(struct job *job, const struct vtile_surface *surface)
{
	struct vtile_bo *bo;

	if (surface->format == VTILE_FORMAT_NONE)
		return NULL;
	bo = vtile_va_find(job->context->device, surface->address);
	if (bo)
		vtile_job_use(&job->base, bo, VTILE_READ | VTILE_WRITE);
	else
		spoil(job, EINVAL, "a target's address is in no buffer");
	return bo;
}

static void add_target(struct job *job, const struct vtile_attachment *attachment, uint32_t samples)
{
	struct vtile_bo *bo = use_surface(job, &attachment->surface);

	if (!bo)
		return;
	use_surface(job, &attachment->resolve);
	job->targets[job->target_count++] = (struct drm_vtile_target){
		.handle = bo->handle,
		.offset = attachment->surface.address - bo->address,
		.format = attachment->surface.format,
		.samples = samples,
	};
}

void vtile_job_begin_pass(struct vtile_job *job, const struct vtile_packet_begin_pass *pass)
{
	struct job *self = (struct job *)job;

	if (self->target_count) {
		spoil(self, EINVAL, "it has more than one pass");
		return;
	}
	for (int i = 0; i < VTILE_COLOR_SLOTS; i++)
		add_target(self, &pass->color[i], pass->samples);
	add_target(self, &pass->depth, pass->samples);
	add_target(self, &pass->stencil, pass->samples);
	vtile_emit_begin_pass(job, pass);
}

void vtile_job_wait_for(struct vtile_job *job, uint32_t syncobj, uint64_t point)
{
	struct job *self = (struct job *)job;

	if (reserve(self, &self->waits, self->wait_count + 1, sizeof(struct drm_vtile_sync)))
		((struct drm_vtile_sync *)self->waits.data)[self->wait_count++] =
			(struct drm_vtile_sync){ .handle = syncobj, .point = point };
}

/* Buffers are taken in strict rotation, so a job's address does not depend on timing. */
static struct vtile_bo *next_command_buffer(struct vtile_context *context, size_t size)
{
	struct vtile_bo **slot = &context->commands[context->submitted % VTILE_JOBS_IN_FLIGHT];

	if (!*slot || (*slot)->size < size) {
		vtile_bo_destroy(*slot);
		*slot = vtile_bo_create(context->device, size + size / 2, NULL);
	}
	return *slot;
}

static void emit_invalidations(struct job *job, struct vtile_job *out)
{
	uint64_t *versions = job->context->versions.data;
	struct bo **bos = job->bos.data;

	for (uint32_t i = 0; i < job->buffer_count; i++) {
		const struct vtile_bo *bo = &bos[i]->base;
		uint64_t version = bos[i]->version;

		if (versions[bo->handle] != version)
			VTILE_EMIT(out, invalidate, .address = bo->address, .size = bo->size);
		versions[bo->handle] = version;
	}
}

static int write_commands(struct job *job, struct drm_vtile_submit *args)
{
	size_t size = recorded_size(job);
	size_t most = size + (job->buffer_count + 1) * INVALIDATE_SIZE;
	struct vtile_job out = { .room = most };
	struct vtile_bo *bo;

	if (most > VTILE_MAX_COMMANDS_SIZE)
		return vtile_fail(E2BIG, "cannot submit a job: it has over %u MiB of packets",
				  VTILE_MAX_COMMANDS_SIZE >> 20);
	bo = next_command_buffer(job->context, most);
	out.next = bo ? vtile_bo_map(bo, VTILE_WRITE) : NULL;
	if (!out.next)
		return -errno;
	args->commands = vtile_job_use(&job->base, bo, VTILE_READ);
	if (job->error)
		return vtile_fail(job->error, "cannot submit a job: %s", job->cause);

	emit_invalidations(job, &out);
	if (size)
		memcpy(out.next, job->packets.data, size);
	args->commands_size = most - out.room + size;
	return 0;
}

#define ARRAY_OF(type, data, count) \
	((struct drm_vtile_array){ (uintptr_t)(data), count, sizeof(struct type) })

static int64_t submit(struct job *job, const char *label, uint32_t flags)
{
	struct vtile_context *context = job->context;
	struct drm_vtile_sync fence = { .handle = context->syncobj,
					.point = context->submitted + 1 };
	struct drm_vtile_submit args = { .ctx = context->id, .flags = flags };
	int ret = write_commands(job, &args);

	if (ret)
		return ret;
	args.buffers = ARRAY_OF(drm_vtile_buffer, job->buffers.data, job->buffer_count);
	args.targets = ARRAY_OF(drm_vtile_target, job->targets, job->target_count);
	args.waits = ARRAY_OF(drm_vtile_sync, job->waits.data, job->wait_count);
	args.signals = ARRAY_OF(drm_vtile_sync, &fence, 1);
	snprintf(args.label, sizeof(args.label), "%s", label);

	ret = vtile_ioctl(context->device, DRM_IOCTL_VTILE_SUBMIT, &args, "submit a job");
	if (!ret)
		return ++context->submitted;
	/* The invalidations did not run. */
	memset(context->versions.data, 0, context->versions.size);
	/* The fault that banned the context says more than EIO does. */
	if (ret == -EIO)
		vtile_context_check(context);
	return ret;
}

int64_t vtile_job_submit(struct vtile_job *job, const char *label, uint32_t flags)
{
	struct job *self = (struct job *)job;
	int64_t ret = submit(self, label, flags);

	if (self->packets.data)
		seek(self, 0);
	self->buffer_count = self->wait_count = self->target_count = 0;
	self->error = 0;
	return ret;
}
