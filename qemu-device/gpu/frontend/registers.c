// SPDX-License-Identifier: MIT
/* BAR 0. Values are checked when they are used, so the guest may write them in any order. */

#include "gpu/frontend/state.h"
#include "gpu/util.h"

/* Finds a register that reads back what was written. */
static uint32_t *plain_register(struct vt_frontend *frontend, uint32_t offset)
{
	struct vt_registers *regs = &frontend->regs;

	switch (offset) {
	case VTILE_REG_RING_BASE_LO:
		return &regs->ring_base_lo;
	case VTILE_REG_RING_BASE_HI:
		return &regs->ring_base_hi;
	case VTILE_REG_RING_ENTRIES:
		return &regs->ring_entries;
	case VTILE_REG_RING_TAIL:
		return &regs->ring_tail;
	case VTILE_REG_TLB_FIRST_PAGE:
		return &frontend->tlb_first_page;
	case VTILE_REG_TLB_PAGES:
		return &frontend->tlb_pages;
	default:
		return NULL;
	}
}

static uint32_t status(const struct vt_frontend *frontend)
{
	return (frontend->job.busy ? VTILE_STATUS_BUSY : 0) |
	       (frontend->regs.halt ? VTILE_STATUS_HALTED : 0) |
	       (frontend->job.discarded ? VTILE_STATUS_RESETTING : 0) |
	       (frontend->job.invalidated ? VTILE_STATUS_INVALIDATING : 0);
}

/* Returns -1 for anything but a read-only register. */
static int64_t read_only_register(const struct vt_frontend *frontend, uint32_t offset)
{
	const struct vt_settings *settings = frontend->settings;
	uint32_t columns, rows;

	switch (offset) {
	case VTILE_REG_GPCS:
		return settings->gpcs;
	case VTILE_REG_SMS_PER_GPC:
		return settings->sms_per_gpc;
	case VTILE_REG_L2_SIZE:
		return settings->l2_size;
	case VTILE_REG_L2_TILE_PORTION:
		return vt_settings_tile_portion(settings);
	case VTILE_REG_TILE_COLUMNS:
	case VTILE_REG_TILE_ROWS:
		vt_settings_tile_grid(settings, &columns, &rows);
		return offset == VTILE_REG_TILE_COLUMNS ? columns : rows;
	case VTILE_REG_RASTER_TILE_MIN:
		return VT_RASTER_TILE_MIN;
	case VTILE_REG_RASTER_TILE_MAX:
		return VT_RASTER_TILE_MAX;
	case VTILE_REG_TEXEL_CACHE_SIZE:
		return settings->texel_size;
	case VTILE_REG_MODEL:
		return settings->model;
	case VTILE_REG_THREADS:
		return vt_engine_threads(frontend->engine);
	case VTILE_REG_STATUS:
		return status(frontend);
	case VTILE_REG_HALT_CAUSE:
		return frontend->regs.halt;
	case VTILE_REG_PROGRESS:
		return (uint32_t)frontend->jobs_ended + vt_engine_progress(frontend->engine) +
		       vt_mmu_progress(frontend->mmu);
	case VTILE_REG_RING_HEAD:
		return frontend->regs.ring_head;
	default:
		return -1;
	}
}

bool vt_frontend_read(struct vt_frontend *frontend, uint32_t offset, uint32_t *value)
{
	const uint32_t *plain = plain_register(frontend, offset);
	int64_t found;

	pthread_mutex_lock(&frontend->lock);
	found = plain ? *plain : read_only_register(frontend, offset);
	pthread_mutex_unlock(&frontend->lock);
	*value = MAX(found, 0);
	return found >= 0;
}

static void invalidate(struct vt_frontend *frontend, uint32_t space)
{
	struct vt_pages pages = {
		MIN(frontend->tlb_first_page, VTILE_SPACE_PAGES),
		MIN((uint64_t)frontend->tlb_first_page + frontend->tlb_pages, VTILE_SPACE_PAGES),
	};
	uint32_t conflict;

	if (vt_mmu_invalidate(frontend->mmu, space, pages, &conflict)) {
		frontend->job.invalidated = true;
		frontend->job.invalidated_address = conflict;
		vt_frontend_cancel_job(frontend);
	}
}

bool vt_frontend_write(struct vt_frontend *frontend, uint32_t offset, uint32_t value)
{
	uint32_t *plain = plain_register(frontend, offset);
	bool known = true;

	pthread_mutex_lock(&frontend->lock);
	if (plain)
		*plain = value;
	else if (offset == VTILE_REG_RESET)
		vt_frontend_start_reset(frontend);
	else if (offset == VTILE_REG_TLB_INVALIDATE)
		invalidate(frontend, value);
	else
		known = false;
	pthread_mutex_unlock(&frontend->lock);

	if (offset == VTILE_REG_RING_TAIL)
		pthread_cond_signal(&frontend->work);
	return known;
}
