/* SPDX-License-Identifier: GPL-2.0 */
#ifndef VTILE_JOB_H
#define VTILE_JOB_H

#include "vtile_ctx.h"

/**
 * struct vtile_job - A submitted job.
 */
struct vtile_job {
	/** @base: The scheduler's part. */
	struct drm_sched_job base;
	/** @ctx: A reference to its context. */
	struct vtile_ctx *ctx;
	/** @memory: Its address space and buffers, until it finishes. */
	struct vtile_working_set *memory;
	/** @done: The hardware fence; plain memory until the job is armed. */
	struct dma_fence *done;
	/** @number: Its place in its context, from 1. */
	u64 number;
	/** @commands: The GPU address of its packets. */
	u32 commands;
	/** @commands_size: Their bytes. */
	u32 commands_size;
	/** @tile_width: Of the cache tile. */
	u32 tile_width;
	/** @tile_height: Of the cache tile. */
	u32 tile_height;
	/** @ring_flags: Of its ring entry, which a reset may have to write again. */
	u32 ring_flags;
	/** @outcome: What goes into the ledger. */
	struct vtile_outcome outcome;
	/** @label: Userspace's name for it. */
	char label[DRM_VTILE_LABEL_SIZE];
};

int vtile_sched_init(struct vtile_device *vdev);

struct vtile_job *vtile_job_create(struct drm_file *file, const struct drm_vtile_submit *args);
void vtile_job_abort(struct vtile_job *job);
void vtile_job_arm(struct vtile_job *job, const struct vtile_target_set *targets);
void vtile_job_finish(struct vtile_job *job, const u64 *counters, int error);

int vtile_ioctl_submit(struct drm_device *drm, void *data, struct drm_file *file);

#endif /* VTILE_JOB_H */
