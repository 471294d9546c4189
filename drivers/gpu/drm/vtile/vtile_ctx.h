/* SPDX-License-Identifier: GPL-2.0 */
#ifndef VTILE_CTX_H
#define VTILE_CTX_H

#include <linux/sched.h>

#include "vtile_device.h"
#include "vtile_ledger.h"

/**
 * struct vtile_ctx - A stream of jobs.
 */
struct vtile_ctx {
	/** @ref: Held by the file and by each job, so that @entity is empty when it goes. */
	struct kref ref;
	/** @vdev: The device. */
	struct vtile_device *vdev;
	/** @hw_id: The device's number for its modelled caches. */
	u32 hw_id;
	/** @priority: As userspace asked. */
	enum drm_vtile_priority priority;
	/** @pid: The process that made it. */
	pid_t pid;
	/** @comm: That process's name. */
	char comm[TASK_COMM_LEN];
	/** @entity: Its queue in the scheduler. */
	struct drm_sched_entity entity;
	/** @timeline: Of its hardware fences. */
	struct vtile_timeline *timeline;
	/** @submit_lock: Keeps job numbers, fences and the queue in one order. */
	struct mutex submit_lock;
	/** @resets: How many its jobs have caused. */
	atomic_t resets;
	/** @cancelled: Its remaining jobs are not to run: it hung the device, or was killed. */
	bool cancelled;
	/** @caches_valid: The device's caches for @hw_id are its own. Under the ring's lock. */
	bool caches_valid;
	/** @tiling: Its targets and tile size. Under &vtile_device.stats_lock. */
	struct vtile_tiling tiling;
	/** @ledger: Its job numbers and counters. Under &vtile_device.stats_lock. */
	struct vtile_ledger *ledger;
};

struct vtile_ctx *vtile_ctx_lookup(struct xarray *contexts, unsigned long id);
void vtile_ctx_put(struct vtile_ctx *ctx);
void vtile_ctx_close_all(struct vtile_file *vfile);

int vtile_ioctl_ctx_create(struct drm_device *drm, void *data, struct drm_file *file);
int vtile_ioctl_ctx_destroy(struct drm_device *drm, void *data, struct drm_file *file);
int vtile_ioctl_ctx_query(struct drm_device *drm, void *data, struct drm_file *file);
int vtile_ioctl_get_counters(struct drm_device *drm, void *data, struct drm_file *file);
int vtile_ioctl_get_tiling(struct drm_device *drm, void *data, struct drm_file *file);

#endif /* VTILE_CTX_H */
