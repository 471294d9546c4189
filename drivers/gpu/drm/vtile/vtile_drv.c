// SPDX-License-Identifier: GPL-2.0

#include <linux/module.h>
#include <linux/nospec.h>
#include <linux/pci.h>

#include <drm/drm_drv.h>
#include <drm/drm_ioctl.h>

#include "vtile_args.h"
#include "vtile_ctx.h"
#include "vtile_debugfs.h"
#include "vtile_device.h"
#include "vtile_fence.h"
#include "vtile_gem.h"
#include "vtile_job.h"
#include "vtile_ring.h"
#include "vtile_vm.h"

static struct vtile_params vtile_params = VTILE_PARAMS_DEFAULTS;

static int vtile_param_set(const char *value, const struct kernel_param *kp)
{
	const char *name = kp->name + strlen(MODULE_PARAM_PREFIX "");
	char error[VTILE_PARAM_ERROR_SIZE];
	int ret;

	ret = vtile_params_set(&vtile_params, name, value, error);
	if (ret)
		pr_err("vtile: %s\n", error);
	return ret;
}

static const struct kernel_param_ops vtile_param_ops = {
	.set = vtile_param_set,
	.get = param_get_uint,
};

#define VTILE_MODULE_PARAM(name, initial, least, greatest, meaning)        \
	module_param_cb(name, &vtile_param_ops, &vtile_params.name, 0444); \
	MODULE_PARM_DESC(name, meaning " (" #least " to " #greatest ", default " #initial ")");
VTILE_PARAMS(VTILE_MODULE_PARAM)

static int vtile_open(struct drm_device *drm, struct drm_file *file)
{
	struct vtile_file *vfile;
	struct vtile_vm *vm;

	vfile = kzalloc(sizeof(*vfile), GFP_KERNEL);
	if (!vfile)
		return -ENOMEM;

	vm = vtile_vm_create(to_vtile_device(drm));
	if (IS_ERR(vm)) {
		kfree(vfile);
		return PTR_ERR(vm);
	}

	vfile->vm = vm;
	xa_init_flags(&vfile->contexts, XA_FLAGS_ALLOC1);
	file->driver_priv = vfile;
	return 0;
}

static void vtile_postclose(struct drm_device *drm, struct drm_file *file)
{
	struct vtile_file *vfile = file->driver_priv;

	vtile_ctx_close_all(vfile);
	vtile_vm_put(vfile->vm);
	kfree(vfile);
}

static int vtile_ioctl_get_param(struct drm_device *drm, void *data, struct drm_file *file)
{
	struct drm_vtile_get_param *args = data;

	if (args->pad || args->param >= VTILE_PARAM_COUNT)
		return -EINVAL;

	args->value =
		to_vtile_device(drm)->facts[array_index_nospec(args->param, VTILE_PARAM_COUNT)];
	return 0;
}

static const struct drm_ioctl_desc vtile_ioctls[] = {
	DRM_IOCTL_DEF_DRV(VTILE_GET_PARAM, vtile_ioctl_get_param, DRM_RENDER_ALLOW),
	DRM_IOCTL_DEF_DRV(VTILE_BO_CREATE, vtile_ioctl_bo_create, DRM_RENDER_ALLOW),
	DRM_IOCTL_DEF_DRV(VTILE_BO_MMAP_OFFSET, vtile_ioctl_bo_mmap_offset, DRM_RENDER_ALLOW),
	DRM_IOCTL_DEF_DRV(VTILE_BO_WAIT, vtile_ioctl_bo_wait, DRM_RENDER_ALLOW),
	DRM_IOCTL_DEF_DRV(VTILE_VM_BIND, vtile_ioctl_vm_bind, DRM_RENDER_ALLOW),
	DRM_IOCTL_DEF_DRV(VTILE_CTX_CREATE, vtile_ioctl_ctx_create, DRM_RENDER_ALLOW),
	DRM_IOCTL_DEF_DRV(VTILE_CTX_DESTROY, vtile_ioctl_ctx_destroy, DRM_RENDER_ALLOW),
	DRM_IOCTL_DEF_DRV(VTILE_CTX_QUERY, vtile_ioctl_ctx_query, DRM_RENDER_ALLOW),
	DRM_IOCTL_DEF_DRV(VTILE_SUBMIT, vtile_ioctl_submit, DRM_RENDER_ALLOW),
	DRM_IOCTL_DEF_DRV(VTILE_GET_COUNTERS, vtile_ioctl_get_counters, DRM_RENDER_ALLOW),
	DRM_IOCTL_DEF_DRV(VTILE_GET_TILING, vtile_ioctl_get_tiling, DRM_RENDER_ALLOW),
};

DEFINE_DRM_GEM_FOPS(vtile_fops);

static const struct drm_driver vtile_drm_driver = {
	.driver_features = DRIVER_GEM | DRIVER_RENDER | DRIVER_SYNCOBJ | DRIVER_SYNCOBJ_TIMELINE,
	.open = vtile_open,
	.postclose = vtile_postclose,
	.ioctls = vtile_ioctls,
	.num_ioctls = ARRAY_SIZE(vtile_ioctls),
	.fops = &vtile_fops,
	.gem_create_object = vtile_gem_create_object,
	.gem_prime_import_sg_table = drm_gem_shmem_prime_import_sg_table,
#ifdef CONFIG_DEBUG_FS
	.debugfs_init = vtile_debugfs_init,
#endif
	.name = VTILE_DRIVER_NAME,
	.desc = VTILE_DRIVER_DESCRIPTION,
	.major = VTILE_DRIVER_MAJOR,
	.minor = VTILE_DRIVER_MINOR,
};

static int vtile_probe(struct pci_dev *pdev, const struct pci_device_id *id)
{
	struct vtile_device *vdev;
	int ret;

	if (pdev->revision != VTILE_PCI_REVISION)
		return -ENODEV;

	vdev = devm_drm_dev_alloc(&pdev->dev, &vtile_drm_driver, struct vtile_device, drm);
	if (IS_ERR(vdev))
		return PTR_ERR(vdev);

	vdev->params = &vtile_params;
	pci_set_drvdata(pdev, vdev);

	ret = vtile_device_init(vdev);
	if (ret)
		return ret;

	ret = drm_dev_register(&vdev->drm, 0);
	if (ret)
		vtile_ring_unplug(vdev->ring);
	return ret;
}

static void vtile_remove(struct pci_dev *pdev)
{
	struct vtile_device *vdev = pci_get_drvdata(pdev);

	/* DMA ends first, because once unplugged, pages are freed without telling the device. */
	vtile_ring_unplug(vdev->ring);
	drm_dev_unplug(&vdev->drm);
}

static void vtile_shutdown(struct pci_dev *pdev)
{
	struct vtile_device *vdev = pci_get_drvdata(pdev);

	vtile_ring_unplug(vdev->ring);
}

static const struct pci_device_id vtile_pci_ids[] = { { PCI_DEVICE(VTILE_PCI_VENDOR_ID,
								   VTILE_PCI_DEVICE_ID) },
						      {} };
MODULE_DEVICE_TABLE(pci, vtile_pci_ids);

static struct pci_driver vtile_pci_driver = {
	.name = KBUILD_MODNAME,
	.id_table = vtile_pci_ids,
	.probe = vtile_probe,
	.remove = vtile_remove,
	.shutdown = vtile_shutdown,
};

static int __init vtile_module_init(void)
{
	char error[VTILE_PARAM_ERROR_SIZE];
	int ret;

	ret = vtile_params_check(&vtile_params, error);
	if (ret) {
		pr_err("vtile: %s\n", error);
		return ret;
	}

	ret = vtile_fence_module_init();
	if (ret)
		return ret;

	ret = pci_register_driver(&vtile_pci_driver);
	if (ret)
		vtile_fence_module_exit();
	return ret;
}
module_init(vtile_module_init);

static void __exit vtile_module_exit(void)
{
	pci_unregister_driver(&vtile_pci_driver);
	vtile_fence_module_exit();
}
module_exit(vtile_module_exit);

MODULE_AUTHOR("The vtile contributors");
MODULE_DESCRIPTION("DRM driver for the vtile virtual tile-based GPU");
MODULE_LICENSE("GPL");
