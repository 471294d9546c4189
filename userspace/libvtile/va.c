// SPDX-License-Identifier: MIT
/*
 * GPU addresses. They feed the cache model, so they must not depend on which
 * jobs have finished: a range is free as soon as its buffer is destroyed, and
 * whoever takes it next waits if a job still holds it. Allocation moves on
 * through the whole space before it wraps, which makes that wait rare.
 */
#include <errno.h>

#include "internal.h"

static uint64_t end_of(const struct bo *bo)
{
	return (uint64_t)bo->base.address + bo->base.size;
}

/* The index of the first buffer that ends after @address. */
static size_t search(const struct vtile_device *device, uint64_t address)
{
	struct bo *const *bos = device->bos.data;
	size_t low = 0, high = device->bo_count;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (end_of(bos[middle]) > address)
			high = middle;
		else
			low = middle + 1;
	}
	return low;
}

/* The first free range from @address up, or zero. */
static uint64_t find_gap(const struct vtile_device *device, uint64_t address, uint32_t size)
{
	struct bo *const *bos = device->bos.data;

	for (size_t i = search(device, address);
	     i < device->bo_count && bos[i]->base.address < address + size; i++)
		address = end_of(bos[i]);
	return address + size <= device->va_end ? address : 0;
}

static int bind_when_free(struct vtile_device *device, uint32_t handle, uint64_t address)
{
	struct drm_vtile_vm_bind args = { .handle = handle, .address = address };
	int ret = vtile_ioctl(device, DRM_IOCTL_VTILE_VM_BIND, &args, "bind a buffer");
	struct vtile_context *context;

	if (ret != -EBUSY)
		return ret;
	LIST_FOREACH(context, &device->contexts, link)
	vtile_context_await(context, context->submitted, VTILE_FOREVER);
	return vtile_ioctl(device, DRM_IOCTL_VTILE_VM_BIND, &args, "bind a buffer");
}

static int bind_locked(struct vtile_device *device, struct bo *bo)
{
	uint64_t address = find_gap(device, device->va_next, bo->base.size);
	struct bo **bos;
	size_t index;

	if (!address)
		address = find_gap(device, device->va_start, bo->base.size);
	if (!address)
		return vtile_fail(ENOSPC, "no room for %u bytes in the GPU's address space",
				  bo->base.size);
	if (vtile_array_reserve(&device->bos, (device->bo_count + 1) * sizeof(struct bo *)) ||
	    bind_when_free(device, bo->base.handle, address))
		return -errno;

	bos = device->bos.data;
	index = search(device, address);
	memmove(&bos[index + 1], &bos[index], (device->bo_count++ - index) * sizeof(struct bo *));
	bos[index] = bo;
	bo->base.address = address;
	device->va_next = end_of(bo);
	return 0;
}

int vtile_va_bind(struct bo *bo)
{
	int ret;

	pthread_mutex_lock(&bo->device->lock);
	ret = bind_locked(bo->device, bo);
	pthread_mutex_unlock(&bo->device->lock);
	return ret;
}

/* The caller has closed the handle, which unbinds it. */
void vtile_va_release(struct bo *bo)
{
	struct vtile_device *device = bo->device;
	struct bo **bos;
	size_t index;

	pthread_mutex_lock(&device->lock);
	bos = device->bos.data;
	index = search(device, bo->base.address);
	memmove(&bos[index], &bos[index + 1], (--device->bo_count - index) * sizeof(struct bo *));
	pthread_mutex_unlock(&device->lock);
}

struct vtile_bo *vtile_va_find(struct vtile_device *device, uint32_t address)
{
	struct vtile_bo *found = NULL;
	struct bo **bos;
	size_t index;

	pthread_mutex_lock(&device->lock);
	bos = device->bos.data;
	index = search(device, address);
	if (index < device->bo_count && bos[index]->base.address <= address)
		found = &bos[index]->base;
	pthread_mutex_unlock(&device->lock);
	return found;
}
