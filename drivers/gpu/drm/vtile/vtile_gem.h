/* SPDX-License-Identifier: GPL-2.0 */
#ifndef VTILE_GEM_H
#define VTILE_GEM_H

#include <drm/drm_gem_shmem_helper.h>

struct vtile_device;

/**
 * struct vtile_bo - A buffer.
 */
struct vtile_bo {
	/** @shmem: The base. */
	struct drm_gem_shmem_object shmem;
	/** @id: A number that is never reused, by which tile sizing knows the buffer. */
	u64 id;
	/** @holders: One for each address space whose file has a handle. Under the reservation. */
	struct list_head holders;
};

static inline struct vtile_bo *to_vtile_bo(struct drm_gem_object *obj)
{
	return container_of(obj, struct vtile_bo, shmem.base);
}

int vtile_gem_init(struct vtile_device *vdev);
struct drm_gem_object *vtile_gem_create_object(struct drm_device *drm, size_t size);

int vtile_ioctl_bo_create(struct drm_device *drm, void *data, struct drm_file *file);
int vtile_ioctl_bo_mmap_offset(struct drm_device *drm, void *data, struct drm_file *file);
int vtile_ioctl_bo_wait(struct drm_device *drm, void *data, struct drm_file *file);

#endif /* VTILE_GEM_H */
