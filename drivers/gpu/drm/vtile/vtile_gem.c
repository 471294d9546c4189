// SPDX-License-Identifier: GPL-2.0

#include <linux/file.h>
#include <linux/mount.h>
#include <linux/pagemap.h>
#include <linux/shmem_fs.h>

#include <drm/drm_managed.h>
#include <drm/drm_print.h>
#include <drm/drm_utils.h>

#include "vtile_args.h"
#include "vtile_device.h"
#include "vtile_gem.h"
#include "vtile_vm.h"

static const struct drm_gem_object_funcs vtile_gem_funcs = {
	.free = drm_gem_shmem_object_free,
	.open = vtile_vm_open_handle,
	.close = vtile_vm_close_handle,
	.print_info = drm_gem_shmem_object_print_info,
	.pin = drm_gem_shmem_object_pin,
	.unpin = drm_gem_shmem_object_unpin,
	.get_sg_table = drm_gem_shmem_object_get_sg_table,
	.vmap = drm_gem_shmem_object_vmap,
	.vunmap = drm_gem_shmem_object_vunmap,
	.mmap = drm_gem_shmem_object_mmap,
	.vm_ops = &drm_gem_shmem_vm_ops,
};

/* The device is coherent with the CPU, so mappings stay cached. */
struct drm_gem_object *vtile_gem_create_object(struct drm_device *drm, size_t size)
{
	struct vtile_bo *bo = kzalloc(sizeof(*bo), GFP_KERNEL);

	if (!bo)
		return ERR_PTR(-ENOMEM);

	bo->shmem.base.funcs = &vtile_gem_funcs;
	bo->id = atomic64_inc_return(&to_vtile_device(drm)->last_buffer_id);
	INIT_LIST_HEAD(&bo->holders);
	return &bo->shmem.base;
}

static void vtile_gem_unmount(struct drm_device *drm, void *mount)
{
	kern_unmount(mount);
}

/* The host needs a mapping for each run of contiguous pages, so huge ones are much cheaper. */
int vtile_gem_init(struct vtile_device *vdev)
{
	struct file_system_type *tmpfs = get_fs_type("tmpfs");
	char options[] = "huge=within_size";
	struct vfsmount *mount;

	if (!IS_ENABLED(CONFIG_TRANSPARENT_HUGEPAGE) || !tmpfs)
		return 0;

	mount = vfs_kern_mount(tmpfs, SB_KERNMOUNT, tmpfs->name, options);
	if (IS_ERR(mount)) {
		drm_info(&vdev->drm, "buffers will not use huge pages: %pe\n", mount);
		return 0;
	}

	vdev->huge_mount = mount;
	return drmm_add_action_or_reset(&vdev->drm, vtile_gem_unmount, mount);
}

/* The shmem helper cannot be given a mount, so its file is replaced while still empty. */
static int vtile_gem_use_huge_pages(struct vtile_device *vdev, struct drm_gem_object *obj)
{
	struct file *file;

	if (!vdev->huge_mount || obj->size < PMD_SIZE)
		return 0;

	file = shmem_file_setup_with_mnt(vdev->huge_mount, "vtile", obj->size, VM_NORESERVE);
	if (IS_ERR(file))
		return PTR_ERR(file);

	mapping_set_gfp_mask(file->f_mapping, mapping_gfp_mask(obj->filp->f_mapping));
	fput(obj->filp);
	obj->filp = file;
	return 0;
}

int vtile_ioctl_bo_create(struct drm_device *drm, void *data, struct drm_file *file)
{
	struct drm_vtile_bo_create *args = data;
	struct drm_gem_shmem_object *shmem;
	int ret;

	ret = vtile_check_bo_create(args);
	if (ret)
		return ret;

	shmem = drm_gem_shmem_create(drm, args->size);
	if (IS_ERR(shmem))
		return PTR_ERR(shmem);

	args->size = shmem->base.size;
	ret = vtile_gem_use_huge_pages(to_vtile_device(drm), &shmem->base);
	if (!ret)
		ret = drm_gem_handle_create(file, &shmem->base, &args->handle);
	drm_gem_object_put(&shmem->base);
	return ret;
}

int vtile_ioctl_bo_mmap_offset(struct drm_device *drm, void *data, struct drm_file *file)
{
	struct drm_vtile_bo_mmap_offset *args = data;

	if (args->pad)
		return -EINVAL;

	return drm_gem_dumb_map_offset(file, drm, args->handle, &args->offset);
}

static int vtile_gem_wait(struct drm_gem_object *obj, enum dma_resv_usage usage, s64 deadline_ns)
{
	/* Jiffies catch up in leaps in a starved guest, so one wait may end before the deadline. */
	while (!dma_resv_test_signaled(obj->resv, usage)) {
		long ret = drm_timeout_abs_to_jiffies(max(deadline_ns, 0LL));

		if (!ret)
			return -ETIME;

		ret = dma_resv_wait_timeout(obj->resv, usage, true, ret);
		if (ret)
			return min(ret, 0L);
	}
	return 0;
}

int vtile_ioctl_bo_wait(struct drm_device *drm, void *data, struct drm_file *file)
{
	struct drm_vtile_bo_wait *args = data;
	bool readers_too = !(args->flags & DRM_VTILE_BO_WAIT_WRITERS);
	struct drm_gem_object *obj;
	int ret;

	ret = vtile_check_bo_wait(args);
	if (ret)
		return ret;

	obj = drm_gem_object_lookup(file, args->handle);
	if (!obj)
		return -ENOENT;

	ret = vtile_gem_wait(obj, dma_resv_usage_rw(readers_too), args->deadline_ns);
	drm_gem_object_put(obj);
	return ret;
}
