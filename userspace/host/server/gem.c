// SPDX-License-Identifier: MIT

#include "gem.h"

#include <fcntl.h>
#include <unistd.h>

#include "space.h"
#include "wait.h"

/* A buffer's mmap offset is its id shifted by this, which leaves room for the largest. */
#define OFFSET_SHIFT 32

/* Takes over the reference to @buffer. */
static uint32_t handle_open(struct file *file, struct buffer *buffer)
{
	struct handle *handle = g_hash_table_lookup(file->handles_by_buffer, buffer);

	if (handle) {
		buffer_put(buffer);
		return handle->id;
	}

	handle = g_new0(struct handle, 1);
	handle->file = file;
	handle->buffer = buffer;
	handle->id = ids_add(&file->handles, handle);
	g_hash_table_insert(file->handles_by_buffer, buffer, handle);
	return handle->id;
}

void gem_handle_close(void *pointer)
{
	struct handle *handle = pointer;

	g_hash_table_remove(handle->file->handles_by_buffer, handle->buffer);
	g_clear_pointer(&handle->binding, binding_put);
	buffer_put(handle->buffer);
	g_free(handle);
}

static struct handle *find(const struct call *call, uint32_t id)
{
	return ids_find(&call->file->handles, id);
}

int gem_create_ioctl(struct call *call, void *argument)
{
	struct drm_vtile_bo_create *args = argument;
	struct buffer *buffer;
	int error = vtile_check_bo_create(args) ?: buffer_create(args->size, &buffer);

	if (!error)
		args->handle = handle_open(call->file, buffer);
	return error;
}

int gem_close_ioctl(struct call *call, void *argument)
{
	const struct drm_gem_close *args = argument;

	return ids_remove(&call->file->handles, args->handle) ? 0 : -EINVAL;
}

int gem_mmap_offset_ioctl(struct call *call, void *argument)
{
	struct drm_vtile_bo_mmap_offset *args = argument;
	const struct handle *handle = find(call, args->handle);

	if (args->pad)
		return -EINVAL;
	if (!handle)
		return -ENOENT;
	args->offset = handle->buffer->id << OFFSET_SHIFT;
	return 0;
}

int gem_mmap(struct call *call)
{
	uint64_t offset = call->request.mmap.offset;
	struct buffer *buffer = buffer_find(offset >> OFFSET_SHIFT);
	struct file *file = file_find(call);
	int fd;

	if (!file)
		return -ENODEV;
	if (!buffer || offset != buffer->id << OFFSET_SHIFT)
		return -EINVAL;
	if (!g_hash_table_contains(file->handles_by_buffer, buffer))
		return -EACCES;
	if (call->request.mmap.size > buffer->size)
		return -EINVAL;

	fd = fcntl(buffer->memfd, F_DUPFD_CLOEXEC, 0);
	return call_return_fd(call, fd < 0 ? -ENOMEM : fd, NULL, O_CLOEXEC);
}

int gem_wait_ioctl(struct call *call, void *argument)
{
	const struct drm_vtile_bo_wait *args = argument;
	const struct handle *handle = find(call, args->handle);
	bool all = !(args->flags & DRM_VTILE_BO_WAIT_WRITERS);
	int error = vtile_check_bo_wait(args);

	if (error)
		return error;
	if (!handle)
		return -ENOENT;
	return wait_block_on_fence(call, buffer_dependency(handle->buffer, all), args->deadline_ns);
}

int gem_bind_ioctl(struct call *call, void *argument)
{
	const struct drm_vtile_vm_bind *args = argument;
	struct handle *handle = find(call, args->handle);
	int error = handle ? vtile_check_vm_bind(args, handle->buffer->size) : -ENOENT;

	if (error)
		return error;

	if (args->flags & DRM_VTILE_VM_BIND_UNBIND) {
		if (!handle->binding)
			return -EINVAL;
		g_clear_pointer(&handle->binding, binding_put);
		return 0;
	}
	if (handle->binding)
		return -EBUSY;
	return space_bind(call->file->space, handle->buffer, args->address,
			  !(args->flags & DRM_VTILE_VM_BIND_READ_ONLY), &handle->binding);
}

int prime_handle_to_fd_ioctl(struct call *call, void *argument)
{
	struct drm_prime_handle *args = argument;
	const struct handle *handle = find(call, args->handle);
	int flags = (int)args->flags;

	if (flags & ~(O_CLOEXEC | O_RDWR))
		return -EINVAL;
	if (!handle)
		return -ENOENT;
	return call_return_fd(call, fd_reopen(handle->buffer->memfd, flags), &args->fd, flags);
}

int prime_fd_to_handle_ioctl(struct call *call, void *argument)
{
	struct drm_prime_handle *args = argument;
	struct buffer *buffer;
	int error = buffer_import(call, args->fd, &buffer);

	if (!error)
		args->handle = handle_open(call->file, buffer);
	return error;
}
