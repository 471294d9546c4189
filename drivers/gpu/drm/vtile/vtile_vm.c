// SPDX-License-Identifier: GPL-2.0

#include "vtile_args.h"
#include "vtile_device.h"
#include "vtile_gem.h"
#include "vtile_vm.h"

/**
 * DOC: Address spaces
 *
 * Each file has 4 GiB of GPU addresses, in which userspace places whole buffers.
 * Binding pins a buffer's pages and writes the page tables at once, so submitting
 * a job only takes a reference to the mapping of each buffer that it lists. The
 * range stays mapped until the buffer is unbound and those jobs have finished.
 *
 * A job may also touch a bound buffer that it did not list. Nothing keeps that
 * one in place, but its pages are freed only after the device has dropped its
 * translations, which stops the job with a page fault if it was using them.
 */

/* A buffer's place in an address space. */
struct vtile_mapping {
	struct kref ref;
	struct drm_mm_node range;
	struct vtile_vm *vm;
	struct drm_gem_object *obj;
};

/* A file's hold on a buffer, through one handle or more. Under the buffer's reservation. */
struct vtile_holder {
	struct list_head link;
	struct vtile_vm *vm;
	unsigned int handles;
	struct vtile_mapping *mapping;
};

struct vtile_vm *vtile_vm_create(struct vtile_device *vdev)
{
	struct vtile_vm *vm = kzalloc(sizeof(*vm), GFP_KERNEL);
	int ret;

	if (!vm)
		return ERR_PTR(-ENOMEM);

	ret = vtile_mmu_init(&vm->mmu, vdev);
	if (ret) {
		kfree(vm);
		return ERR_PTR(ret);
	}

	kref_init(&vm->ref);
	mutex_init(&vm->lock);
	drm_mm_init(&vm->ranges, 0, VTILE_SPACE_PAGES);
	return vm;
}

static struct vtile_vm *vtile_vm_get(struct vtile_vm *vm)
{
	kref_get(&vm->ref);
	return vm;
}

static void vtile_vm_release(struct kref *ref)
{
	struct vtile_vm *vm = container_of(ref, struct vtile_vm, ref);

	drm_mm_takedown(&vm->ranges);
	vtile_mmu_fini(&vm->mmu);
	mutex_destroy(&vm->lock);
	kfree(vm);
}

void vtile_vm_put(struct vtile_vm *vm)
{
	kref_put(&vm->ref, vtile_vm_release);
}

static struct vtile_vm *vtile_file_vm(struct drm_file *file)
{
	struct vtile_file *vfile = file->driver_priv;

	return vfile->vm;
}

static int vtile_vm_map(struct vtile_vm *vm, struct drm_mm_node *range, struct sg_table *sgt,
			bool write)
{
	int ret;

	guard(mutex)(&vm->lock);

	if (drm_mm_reserve_node(&vm->ranges, range))
		return -EBUSY;

	ret = vtile_mmu_map(&vm->mmu, range->start, range->size, sgt, write);
	if (ret)
		drm_mm_remove_node(range);
	return ret;
}

static struct vtile_mapping *vtile_mapping_create(struct vtile_vm *vm, struct drm_gem_object *obj,
						  struct sg_table *sgt,
						  const struct drm_vtile_vm_bind *args)
{
	struct vtile_mapping *mapping = kzalloc(sizeof(*mapping), GFP_KERNEL_ACCOUNT);
	int ret;

	if (!mapping)
		return ERR_PTR(-ENOMEM);

	mapping->range.start = args->address >> VTILE_PAGE_SHIFT;
	mapping->range.size = obj->size >> VTILE_PAGE_SHIFT;
	ret = vtile_vm_map(vm, &mapping->range, sgt, !(args->flags & DRM_VTILE_VM_BIND_READ_ONLY));
	if (ret) {
		kfree(mapping);
		return ERR_PTR(ret);
	}

	kref_init(&mapping->ref);
	mapping->vm = vtile_vm_get(vm);
	mapping->obj = obj;
	drm_gem_object_get(obj);
	return mapping;
}

static void vtile_mapping_release(struct kref *ref)
{
	struct vtile_mapping *mapping = container_of(ref, struct vtile_mapping, ref);
	struct vtile_vm *vm = mapping->vm;

	mutex_lock(&vm->lock);
	vtile_mmu_unmap(&vm->mmu, mapping->range.start, mapping->range.size);
	drm_mm_remove_node(&mapping->range);
	mutex_unlock(&vm->lock);

	drm_gem_object_put(mapping->obj);
	vtile_vm_put(vm);
	kfree(mapping);
}

/* It may free the buffer, so the caller must not hold the reservation. */
static void vtile_mapping_put(struct vtile_mapping *mapping)
{
	kref_put(&mapping->ref, vtile_mapping_release);
}

/* A job queues the release of its mappings before its fence signals, so this sees to them all. */
static void vtile_vm_flush_finished_jobs(struct vtile_vm *vm)
{
	flush_workqueue(vm->mmu.vdev->release_wq);
}

/* Drops the holder's reference. Only unfinished jobs keep the range mapped after that. */
static void vtile_mapping_unbind(struct vtile_mapping *mapping)
{
	if (kref_read(&mapping->ref) > 1)
		vtile_vm_flush_finished_jobs(mapping->vm);
	vtile_mapping_put(mapping);
}

static struct vtile_holder *vtile_holder_find(struct drm_gem_object *obj, struct vtile_vm *vm)
{
	struct vtile_holder *holder;

	dma_resv_assert_held(obj->resv);

	list_for_each_entry(holder, &to_vtile_bo(obj)->holders, link) {
		if (holder->vm == vm)
			return holder;
	}
	return NULL;
}

static int vtile_holder_add_handle(struct drm_gem_object *obj, struct vtile_vm *vm)
{
	struct vtile_holder *holder = vtile_holder_find(obj, vm);

	if (!holder) {
		holder = kzalloc(sizeof(*holder), GFP_KERNEL_ACCOUNT);
		if (!holder)
			return -ENOMEM;

		holder->vm = vm;
		list_add(&holder->link, &to_vtile_bo(obj)->holders);
	}
	holder->handles++;
	return 0;
}

int vtile_vm_open_handle(struct drm_gem_object *obj, struct drm_file *file)
{
	int ret;

	dma_resv_lock(obj->resv, NULL);
	ret = vtile_holder_add_handle(obj, vtile_file_vm(file));
	dma_resv_unlock(obj->resv);
	return ret;
}

void vtile_vm_close_handle(struct drm_gem_object *obj, struct drm_file *file)
{
	struct vtile_mapping *mapping = NULL;
	struct vtile_holder *holder;

	dma_resv_lock(obj->resv, NULL);
	holder = vtile_holder_find(obj, vtile_file_vm(file));
	if (!--holder->handles) {
		mapping = holder->mapping;
		list_del(&holder->link);
		kfree(holder);
	}
	dma_resv_unlock(obj->resv);

	if (mapping)
		vtile_mapping_unbind(mapping);
}

static int vtile_vm_bind_locked(struct vtile_vm *vm, struct drm_gem_object *obj,
				struct sg_table *sgt, const struct drm_vtile_vm_bind *args)
{
	struct vtile_holder *holder = vtile_holder_find(obj, vm);
	struct vtile_mapping *mapping;

	/* Another thread has closed the handle. */
	if (!holder)
		return -ENOENT;
	if (holder->mapping)
		return -EBUSY;

	mapping = vtile_mapping_create(vm, obj, sgt, args);
	if (IS_ERR(mapping))
		return PTR_ERR(mapping);

	holder->mapping = mapping;
	return 0;
}

static int vtile_vm_try_bind(struct vtile_vm *vm, struct drm_gem_object *obj,
			     const struct drm_vtile_vm_bind *args)
{
	struct sg_table *sgt = drm_gem_shmem_get_pages_sgt(&to_vtile_bo(obj)->shmem);
	int ret;

	if (IS_ERR(sgt))
		return PTR_ERR(sgt);

	ret = dma_resv_lock_interruptible(obj->resv, NULL);
	if (ret)
		return ret;

	ret = vtile_vm_bind_locked(vm, obj, sgt, args);
	dma_resv_unlock(obj->resv);
	return ret;
}

static int vtile_vm_bind(struct vtile_vm *vm, struct drm_gem_object *obj,
			 const struct drm_vtile_vm_bind *args)
{
	int ret = vtile_vm_try_bind(vm, obj, args);

	if (ret != -EBUSY)
		return ret;

	vtile_vm_flush_finished_jobs(vm);
	return vtile_vm_try_bind(vm, obj, args);
}

static int vtile_vm_unbind(struct vtile_vm *vm, struct drm_gem_object *obj)
{
	struct vtile_mapping *mapping = NULL;
	struct vtile_holder *holder;
	int ret;

	ret = dma_resv_lock_interruptible(obj->resv, NULL);
	if (ret)
		return ret;

	holder = vtile_holder_find(obj, vm);
	if (holder)
		swap(mapping, holder->mapping);
	dma_resv_unlock(obj->resv);

	if (!mapping)
		return -EINVAL;

	vtile_mapping_unbind(mapping);
	return 0;
}

int vtile_ioctl_vm_bind(struct drm_device *drm, void *data, struct drm_file *file)
{
	struct drm_vtile_vm_bind *args = data;
	struct drm_gem_object *obj;
	int ret;

	obj = drm_gem_object_lookup(file, args->handle);
	if (!obj)
		return -ENOENT;

	ret = vtile_check_vm_bind(args, obj->size);
	if (!ret && args->flags == DRM_VTILE_VM_BIND_UNBIND)
		ret = vtile_vm_unbind(vtile_file_vm(file), obj);
	else if (!ret)
		ret = vtile_vm_bind(vtile_file_vm(file), obj, args);

	drm_gem_object_put(obj);
	return ret;
}

static void vtile_working_set_free(struct work_struct *work)
{
	struct vtile_working_set *set = container_of(work, struct vtile_working_set, release_work);

	for (u32 i = 0; i < set->count; i++)
		vtile_mapping_put(set->mappings[i]);
	vtile_vm_put(set->vm);
	kvfree(set);
}

struct vtile_working_set *vtile_working_set_create(struct vtile_vm *vm, u32 capacity)
{
	struct vtile_working_set *set;

	set = kvmalloc(struct_size(set, mappings, capacity), GFP_KERNEL_ACCOUNT);
	if (!set)
		return NULL;

	set->vm = vtile_vm_get(vm);
	set->count = 0;
	INIT_WORK(&set->release_work, vtile_working_set_free);
	return set;
}

/* The caller holds the reservation. Fails with -EINVAL if the buffer is not bound. */
int vtile_working_set_add(struct vtile_working_set *set, struct drm_gem_object *obj)
{
	struct vtile_holder *holder = vtile_holder_find(obj, set->vm);

	if (!holder || !holder->mapping)
		return -EINVAL;

	kref_get(&holder->mapping->ref);
	set->mappings[set->count++] = holder->mapping;
	return 0;
}

/* Safe in any context. */
void vtile_working_set_release(struct vtile_working_set *set)
{
	queue_work(set->vm->mmu.vdev->release_wq, &set->release_work);
}
