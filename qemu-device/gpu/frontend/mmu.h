/* SPDX-License-Identifier: MIT */
#ifndef VT_MMU_H
#define VT_MMU_H

#include "gpu/frontend/bus.h"
#include "gpu/frontend/page_set.h"
#include "gpu/memory.h"

/* Gives each job a struct vt_memory, filled on demand from the guest's page tables. */
struct vt_mmu;

/* What the guest can make the host hold. */
struct vt_mmu_limits {
	/* Host mappings of all devices in the process; past it, pages are shadowed. */
	uint32_t mappings;
	/* Pages that one job may shadow. As many again may be left from earlier jobs. */
	uint32_t shadow_pages;
};

/* Address spaces that keep their translations; the least recently used gives way. */
#define VT_MMU_CACHED_SPACES 32

struct vt_mmu *vt_mmu_create(struct vt_bus *bus, struct vt_mmu_limits limits);

/* Flush it first. */
void vt_mmu_destroy(struct vt_mmu *mmu);

/* These bracket a job in space @id. Without host memory, it is NULL and needs no ending. */
struct vt_memory *vt_mmu_begin_job(struct vt_mmu *mmu, uint32_t id, uint64_t directory);
void vt_mmu_end_job(struct vt_mmu *mmu);

/* Between jobs: drops every translation and releases the bus's memory. */
void vt_mmu_flush(struct vt_mmu *mmu);

/* Any thread may call the rest at any time, and none of them waits for a job. */

/*
 * No job will start to use the cached translations of @pages. Returns true, with the
 * page's GPU address in @conflict, if the running job already uses one of them.
 */
bool vt_mmu_invalidate(struct vt_mmu *mmu, uint32_t space, struct vt_pages pages,
		       uint32_t *conflict);

/* While set, long walks and copies give up. */
void vt_mmu_set_cancel(struct vt_mmu *mmu, bool cancel);

/* Grows as pages are mapped and copied. */
uint32_t vt_mmu_progress(const struct vt_mmu *mmu);

#endif /* VT_MMU_H */
