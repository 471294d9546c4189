// SPDX-License-Identifier: GPL-2.0 OR MIT

#include "vtile_args.h"

/* Also rounds the size up to whole pages. */
int vtile_check_bo_create(struct drm_vtile_bo_create *args)
{
	if (args->flags || !args->size || args->size > VTILE_VA_END - VTILE_VA_START)
		return -EINVAL;

	args->size += -args->size % DRM_VTILE_PAGE_SIZE;
	return 0;
}

int vtile_check_bo_wait(const struct drm_vtile_bo_wait *args)
{
	return args->flags & ~DRM_VTILE_BO_WAIT_WRITERS ? -EINVAL : 0;
}

static bool within_address_space(__u64 address, __u64 size)
{
	return address >= VTILE_VA_START && address < VTILE_VA_END &&
	       size <= VTILE_VA_END - address;
}

int vtile_check_vm_bind(const struct drm_vtile_vm_bind *args, __u64 buffer_size)
{
	if (args->flags == DRM_VTILE_VM_BIND_UNBIND)
		return args->address ? -EINVAL : 0;

	if (args->flags & ~DRM_VTILE_VM_BIND_READ_ONLY || args->address % DRM_VTILE_PAGE_SIZE)
		return -EINVAL;
	return within_address_space(args->address, buffer_size) ? 0 : -EINVAL;
}

int vtile_check_priority(__u32 priority, bool privileged)
{
	if (priority > DRM_VTILE_PRIORITY_HIGH)
		return -EINVAL;
	return priority == DRM_VTILE_PRIORITY_HIGH && !privileged ? -EACCES : 0;
}

static bool valid_array(const struct drm_vtile_array *array, __u32 limit, __u32 element_size)
{
	return !array->count || (array->count <= limit && array->stride >= element_size &&
				 array->stride <= DRM_VTILE_MAX_STRIDE);
}

/* Checks all but the context and the elements of the arrays. */
int vtile_check_submit(const struct drm_vtile_submit *args)
{
	if (args->flags & ~DRM_VTILE_SUBMIT_END_OF_FRAME)
		return -EINVAL;
	if ((args->commands | args->commands_size) % sizeof(__u32))
		return -EINVAL;
	if (args->commands_size && !within_address_space(args->commands, args->commands_size))
		return -EINVAL;
	if (!memchr(args->label, 0, sizeof(args->label)))
		return -EINVAL;

	if (!valid_array(&args->buffers, DRM_VTILE_MAX_BUFFERS, sizeof(struct drm_vtile_buffer)) ||
	    !valid_array(&args->targets, DRM_VTILE_MAX_TARGETS, sizeof(struct drm_vtile_target)) ||
	    !valid_array(&args->waits, DRM_VTILE_MAX_SYNCS, sizeof(struct drm_vtile_sync)) ||
	    !valid_array(&args->signals, DRM_VTILE_MAX_SYNCS, sizeof(struct drm_vtile_sync)))
		return -EINVAL;
	return 0;
}

int vtile_check_buffer(const struct drm_vtile_buffer *buffer)
{
	if (!buffer->flags || buffer->flags & ~(DRM_VTILE_BUFFER_READ | DRM_VTILE_BUFFER_WRITE))
		return -EINVAL;
	return 0;
}
