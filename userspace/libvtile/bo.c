// SPDX-License-Identifier: MIT
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <xf86drm.h>

#include "internal.h"

static int bo_init(struct bo *bo, uint64_t size, const void *data)
{
	struct drm_vtile_bo_create args = { .size = size };
	struct vtile_device *device = bo->device;
	uint64_t limit = device->va_end - device->va_start;
	void *map;

	if (!size || size > limit)
		return vtile_fail(EINVAL, "a buffer has 1 to %" PRIu64 " bytes, not %" PRIu64,
				  limit, size);
	if (vtile_ioctl(device, DRM_IOCTL_VTILE_BO_CREATE, &args, "create a buffer"))
		return -errno;
	bo->base.handle = args.handle;
	bo->base.size = args.size;
	bo->version = ++device->last_version;
	if (data) {
		map = vtile_bo_map(&bo->base, VTILE_WRITE | VTILE_NO_WAIT);
		if (!map)
			return -errno;
		memcpy(map, data, size);
	}
	return vtile_va_bind(bo);
}

struct vtile_bo *vtile_bo_create(struct vtile_device *device, uint64_t size, const void *data)
{
	struct bo *bo = vtile_zalloc(sizeof(*bo));

	if (!bo)
		return NULL;
	bo->device = device;
	if (!bo_init(bo, size, data))
		return &bo->base;
	vtile_bo_destroy(&bo->base);
	return NULL;
}

void vtile_bo_destroy(struct vtile_bo *bo)
{
	struct bo *self = (struct bo *)bo;

	if (!self)
		return;
	if (self->map)
		munmap(self->map, bo->size);
	if (bo->handle)
		drmCloseBufferHandle(self->device->fd, bo->handle);
	if (bo->address)
		vtile_va_release(self);
	free(self);
}

static int map_once(struct bo *bo)
{
	struct drm_vtile_bo_mmap_offset args = { .handle = bo->base.handle };
	void *map, *none = NULL;

	if (vtile_ioctl(bo->device, DRM_IOCTL_VTILE_BO_MMAP_OFFSET, &args, "map a buffer"))
		return -errno;
	map = mmap(NULL, bo->base.size, PROT_READ | PROT_WRITE, MAP_SHARED, bo->device->fd,
		   args.offset);
	if (map == MAP_FAILED)
		return vtile_fail(errno, "cannot map a buffer: %s", strerror(errno));
	if (!atomic_compare_exchange_strong(&bo->map, &none, map))
		munmap(map, bo->base.size);
	return 0;
}

void *vtile_bo_map(struct vtile_bo *bo, unsigned int access)
{
	struct bo *self = (struct bo *)bo;
	struct drm_vtile_bo_wait wait = {
		.handle = bo->handle,
		.flags = access & VTILE_WRITE ? 0 : DRM_VTILE_BO_WAIT_WRITERS,
		.deadline_ns = VTILE_FOREVER,
	};

	if (!self->map && map_once(self))
		return NULL;
	if (!(access & VTILE_NO_WAIT) &&
	    vtile_ioctl(self->device, DRM_IOCTL_VTILE_BO_WAIT, &wait, "wait for a buffer"))
		return NULL;
	if (access & VTILE_WRITE)
		self->version = ++self->device->last_version;
	return self->map;
}

struct vtile_bo *vtile_shader_create(struct vtile_device *device, const char *text,
				     struct vtile_packet_shader *packet)
{
	struct vtile_asm_error error;
	size_t size;
	struct vtile_shader_header *code = vtile_assemble(text, strlen(text), &size, &error);
	struct vtile_bo *bo;

	if (!code) {
		vtile_fail(EINVAL, "shader line %u: %s", error.line, error.message);
		return NULL;
	}
	bo = vtile_bo_create(device, size, code);
	if (bo)
		*packet = (struct vtile_packet_shader){ code->stage, bo->address, size };
	free(code);
	return bo;
}
