/* SPDX-License-Identifier: GPL-2.0 */
#ifndef VTILE_VM_H
#define VTILE_VM_H

#include <linux/kref.h>
#include <linux/mutex.h>
#include <linux/workqueue.h>

#include <drm/drm_mm.h>

#include "vtile_mmu.h"

struct drm_device;
struct drm_file;
struct drm_gem_object;
struct vtile_mapping;

/**
 * struct vtile_vm - A file's address space.
 */
struct vtile_vm {
	/** @ref: Held by the file, by each mapping and by each working set. */
	struct kref ref;
	/** @lock: Covers @ranges and the entries in @mmu. Taken inside reservations. */
	struct mutex lock;
	/** @ranges: The mappings, in GPU pages. */
	struct drm_mm ranges;
	/** @mmu: The page tables. */
	struct vtile_mmu mmu;
};

/**
 * struct vtile_working_set - The memory that must stay in place for a job.
 */
struct vtile_working_set {
	/** @vm: A reference to its address space. */
	struct vtile_vm *vm;
	/** @release_work: Drops the references and frees the set. */
	struct work_struct release_work;
	/** @count: How many of @mappings are filled. */
	u32 count;
	/** @mappings: A reference to the mapping of each buffer that the job lists. */
	struct vtile_mapping *mappings[];
};

struct vtile_vm *vtile_vm_create(struct vtile_device *vdev);
void vtile_vm_put(struct vtile_vm *vm);

int vtile_vm_open_handle(struct drm_gem_object *obj, struct drm_file *file);
void vtile_vm_close_handle(struct drm_gem_object *obj, struct drm_file *file);
int vtile_ioctl_vm_bind(struct drm_device *drm, void *data, struct drm_file *file);

struct vtile_working_set *vtile_working_set_create(struct vtile_vm *vm, u32 capacity);
int vtile_working_set_add(struct vtile_working_set *set, struct drm_gem_object *obj);
void vtile_working_set_release(struct vtile_working_set *set);

#endif /* VTILE_VM_H */
