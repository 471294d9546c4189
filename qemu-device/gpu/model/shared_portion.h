/* SPDX-License-Identifier: MIT */
#ifndef VT_MODEL_SHARED_PORTION_H
#define VT_MODEL_SHARED_PORTION_H

#include "gpu/model/machine.h"

/* A tag is a line's number. Above that, a dirty line has the purpose of its last write, plus 1. */
#define VT_TAG_LINE ((uint64_t)UINT32_MAX)

static inline bool vt_tag_is_dirty(uint64_t tag)
{
	return tag > VT_TAG_LINE;
}

static inline void vt_shared_write_out(struct vt_model *model, uint64_t tag)
{
	vt_dram_transfer(&model->dram, VT_WRITE, (tag >> 32) - 1, 1, VT_LINE_SIZE);
}

static inline uint64_t *vt_shared_set(const struct vt_sets *sets, uint32_t line)
{
	return vt_set(sets, (uint64_t)vt_line_hash(line) * sets->count >> 32);
}

VT_SIMD_DECLARE(void, vt_shared_request, struct vt_model *model, const uint32_t *lines,
		uint32_t count, enum vt_purpose purpose, enum vt_direction direction);

/* False only if it holds none of the lines from @first to before @end. */
static inline bool vt_shared_may_hold(const struct vt_model *model, uint32_t first, uint32_t end)
{
	for (uint32_t i = first >> VT_REGION_SHIFT; i <= (end - 1) >> VT_REGION_SHIFT; i++) {
		if (model->shared.regions[i])
			return true;
	}
	return false;
}

bool vt_shared_init(struct vt_model *model);
void vt_shared_request_run(struct vt_model *model, uint32_t first, uint32_t lines,
			   enum vt_purpose purpose, enum vt_direction direction);
bool vt_shared_holds(const struct vt_model *model, uint32_t line);

/* A render target's @line is about to be written to DRAM, which outdates any copy here. */
void vt_shared_supersede(struct vt_model *model, uint32_t line);

/* Forgets lines without writing them. */
void vt_shared_drop(struct vt_model *model, uint32_t first, uint32_t lines);

#endif /* VT_MODEL_SHARED_PORTION_H */
