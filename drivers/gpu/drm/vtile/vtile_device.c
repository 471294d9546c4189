// SPDX-License-Identifier: GPL-2.0

#include <linux/dma-mapping.h>
#include <linux/iopoll.h>
#include <linux/pci.h>

#include <drm/drm_managed.h>
#include <drm/drm_print.h>

#include "vtile_args.h"
#include "vtile_device.h"
#include "vtile_gem.h"
#include "vtile_job.h"
#include "vtile_ring.h"

#define VTILE_POLL_US 200
/* Stopping a job takes host threads, and the host may be busy. */
#define VTILE_STOP_TIMEOUT_US (20 * USEC_PER_SEC)
#define VTILE_MAX_TILE_SIDE SZ_32K

/**
 * vtile_device_wait() - Wait until the device has stopped touching some memory.
 * @vdev: The device.
 * @status_bits: The bits of STATUS that must clear.
 *
 * If they do not clear, bus mastering is turned off, so the memory is safe either way.
 *
 * Return: 0, or -EIO if it came to that.
 */
int vtile_device_wait(struct vtile_device *vdev, u32 status_bits)
{
	u32 status;

	readl_poll_timeout(vdev->regs + VTILE_REG_STATUS, status,
			   !(status & status_bits) || PCI_POSSIBLE_ERROR(status), VTILE_POLL_US,
			   VTILE_STOP_TIMEOUT_US);
	if (!(status & status_bits))
		return 0;

	drm_err(&vdev->drm, "the device does not respond, status %#x\n", status);
	pci_clear_master(to_pci_dev(vdev->drm.dev));
	return -EIO;
}

static bool vtile_tile_limits_valid(const struct vtile_tile_limits *limits)
{
	return limits->columns && limits->rows && limits->raster_min &&
	       limits->raster_min <= limits->raster_max &&
	       (u64)max(limits->columns, limits->rows) * limits->raster_max <= VTILE_MAX_TILE_SIDE;
}

static int vtile_device_identify(struct vtile_device *vdev)
{
	u64 *facts = vdev->facts;
	u64 sms;

	facts[DRM_VTILE_PARAM_GPCS] = vtile_read(vdev, VTILE_REG_GPCS);
	facts[DRM_VTILE_PARAM_SMS_PER_GPC] = vtile_read(vdev, VTILE_REG_SMS_PER_GPC);
	facts[DRM_VTILE_PARAM_L2_SIZE] = vtile_read(vdev, VTILE_REG_L2_SIZE);
	facts[DRM_VTILE_PARAM_L2_TILE_PORTION] = vtile_read(vdev, VTILE_REG_L2_TILE_PORTION);
	facts[DRM_VTILE_PARAM_TEXEL_CACHE_SIZE] = vtile_read(vdev, VTILE_REG_TEXEL_CACHE_SIZE);
	facts[DRM_VTILE_PARAM_MODEL] = vtile_read(vdev, VTILE_REG_MODEL);
	facts[DRM_VTILE_PARAM_THREADS] = vtile_read(vdev, VTILE_REG_THREADS);
	facts[DRM_VTILE_PARAM_VA_START] = VTILE_VA_START;
	facts[DRM_VTILE_PARAM_VA_END] = VTILE_VA_END;

	vdev->tile_limits = (struct vtile_tile_limits){
		.portion = facts[DRM_VTILE_PARAM_L2_TILE_PORTION],
		.columns = vtile_read(vdev, VTILE_REG_TILE_COLUMNS),
		.rows = vtile_read(vdev, VTILE_REG_TILE_ROWS),
		.raster_min = vtile_read(vdev, VTILE_REG_RASTER_TILE_MIN),
		.raster_max = vtile_read(vdev, VTILE_REG_RASTER_TILE_MAX),
	};

	sms = facts[DRM_VTILE_PARAM_GPCS] * facts[DRM_VTILE_PARAM_SMS_PER_GPC];
	if (!sms || sms > VTILE_MAX_SMS || !vtile_tile_limits_valid(&vdev->tile_limits))
		return dev_err_probe(vdev->drm.dev, -ENODEV, "unsupported SM count or tile grid\n");

	vdev->counter_slots = VTILE_COUNTER_SLOTS((u32)sms);
	return 0;
}

static int vtile_device_init_pci(struct vtile_device *vdev)
{
	struct pci_dev *pdev = to_pci_dev(vdev->drm.dev);
	int ret;

	ret = pcim_enable_device(pdev);
	if (ret)
		return ret;

	vdev->regs = pcim_iomap_region(pdev, VTILE_REGS_BAR, KBUILD_MODNAME);
	if (IS_ERR(vdev->regs))
		return PTR_ERR(vdev->regs);

	dma_set_max_seg_size(&pdev->dev, UINT_MAX);
	ret = dma_set_mask_and_coherent(&pdev->dev, DMA_BIT_MASK(64));
	if (ret)
		return ret;

	ret = pci_alloc_irq_vectors(pdev, VTILE_VECTOR_COUNT, VTILE_VECTOR_COUNT, PCI_IRQ_MSIX);
	return ret < 0 ? dev_err_probe(&pdev->dev, ret, "cannot enable MSI-X\n") : 0;
}

static void vtile_device_release(struct drm_device *drm, void *unused)
{
	struct vtile_device *vdev = to_vtile_device(drm);

	destroy_workqueue(vdev->release_wq);
	ida_destroy(&vdev->spaces);
	xa_destroy(&vdev->contexts);
}

static int vtile_device_init_state(struct vtile_device *vdev)
{
	int ret;

	ret = drmm_mutex_init(&vdev->drm, &vdev->tlb_lock);
	if (ret)
		return ret;

	ida_init(&vdev->spaces);
	xa_init_flags(&vdev->contexts, XA_FLAGS_ALLOC);
	spin_lock_init(&vdev->stats_lock);
	vtile_tiling_init(&vdev->last_tiling, &vdev->tile_limits, vdev->params);

	vdev->release_wq = alloc_workqueue("vtile-release", 0, 0);
	if (!vdev->release_wq)
		return -ENOMEM;

	return drmm_add_action_or_reset(&vdev->drm, vtile_device_release, NULL);
}

int vtile_device_init(struct vtile_device *vdev)
{
	int ret;

	ret = vtile_device_init_pci(vdev);
	if (ret)
		return ret;

	ret = vtile_device_identify(vdev);
	if (ret)
		return ret;

	ret = vtile_gem_init(vdev);
	if (ret)
		return ret;

	ret = vtile_device_init_state(vdev);
	if (ret)
		return ret;

	ret = vtile_sched_init(vdev);
	if (ret)
		return ret;

	return vtile_ring_init(vdev);
}
