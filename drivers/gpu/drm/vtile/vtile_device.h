/* SPDX-License-Identifier: GPL-2.0 */
#ifndef VTILE_DEVICE_H
#define VTILE_DEVICE_H

#include <linux/io.h>
#include <linux/xarray.h>

#include <drm/drm_device.h>
#include <drm/gpu_scheduler.h>

#include "vtile_regs.h"
#include "vtile_tiling.h"

#define VTILE_PARAM_COUNT (DRM_VTILE_PARAM_VA_END + 1)

/**
 * struct vtile_device - One GPU. It outlives its PCI binding while files or fences remain.
 */
struct vtile_device {
	/** @drm: The base. */
	struct drm_device drm;
	/** @regs: Valid inside drm_dev_enter(), and for the ring until it is dead. */
	void __iomem *regs;
	/** @params: The module's parameters. */
	const struct vtile_params *params;
	/** @facts: The answers to DRM_IOCTL_VTILE_GET_PARAM. */
	u64 facts[VTILE_PARAM_COUNT];
	/** @tile_limits: What tile sizing must know of the device. */
	struct vtile_tile_limits tile_limits;
	/** @counter_slots: The length of an array of counters. */
	u32 counter_slots;

	/** @sched: Chooses the next job for @ring. */
	struct drm_gpu_scheduler sched;
	/** @ring: The jobs that the device has been given. */
	struct vtile_ring *ring;
	/** @release_wq: Lets go of finished jobs' buffers, which takes locks that fences cannot. */
	struct workqueue_struct *release_wq;
	/** @huge_mount: A tmpfs with huge pages, or NULL. */
	struct vfsmount *huge_mount;
	/** @last_buffer_id: Source of &vtile_bo.id. */
	atomic64_t last_buffer_id;
	/** @spaces: The tags of address spaces that are in use. */
	struct ida spaces;
	/** @tlb_lock: Covers the TLB registers. */
	struct mutex tlb_lock;
	/** @contexts: Every &struct vtile_ctx, by the device's number for it. */
	struct xarray contexts;

	/** @stats_lock: Covers what follows, and each context's ledger and tiling. IRQ-safe. */
	spinlock_t stats_lock;
	/** @last_tiling: A copy from the context that resized last. */
	struct vtile_tiling last_tiling;
	/** @totals: The counters of all jobs since they were last cleared. */
	u64 totals[VTILE_MAX_COUNTER_SLOTS];
};

/**
 * struct vtile_file - An open file.
 */
struct vtile_file {
	/** @vm: Its address space. */
	struct vtile_vm *vm;
	/** @contexts: A reference to each &struct vtile_ctx, by userspace's number for it. */
	struct xarray contexts;
};

static inline struct vtile_device *to_vtile_device(struct drm_device *drm)
{
	return container_of(drm, struct vtile_device, drm);
}

static inline u32 vtile_read(struct vtile_device *vdev, enum vtile_reg reg)
{
	return readl(vdev->regs + reg);
}

static inline void vtile_write(struct vtile_device *vdev, enum vtile_reg reg, u32 value)
{
	writel(value, vdev->regs + reg);
}

int vtile_device_init(struct vtile_device *vdev);
int vtile_device_wait(struct vtile_device *vdev, u32 status_bits);

#endif /* VTILE_DEVICE_H */
