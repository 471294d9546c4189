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

static inline uint64_t *vt_shared_set(const struct vt_model *model, uint32_t line)
{
	const struct vt_sets *sets = &model->shared.sets;

	return vt_set(sets, (uint64_t)vt_line_hash(line) * sets->count >> 32);
}

/* A write that misses takes a way without reading DRAM. */
vt_inline void vt_shared_request(struct vt_model *model, uint32_t line, enum vt_purpose purpose,
				 enum vt_direction direction)
{
	uint64_t *set = vt_shared_set(model, line);
	uint32_t ways = model->shared.sets.ways;
	uint32_t way = vt_set_find(set, ways, line, VT_TAG_LINE);
	uint64_t old = set[way], tag = (uint32_t)old == line ? old : line;

	if (direction == VT_WRITE)
		tag = line | (uint64_t)(purpose + 1) << 32;
	vt_set_use(set, ways, way, tag);
	VT_TRACE(model->trace, "%s %x %s %s", direction == VT_WRITE ? "write" : "read", line,
		 vt_purpose_name(purpose), (uint32_t)old == line ? "hit" : "miss");

	VT_COUNTER(model, l2_shared_requests)++;
	if ((uint32_t)old == line) {
		VT_COUNTER(model, l2_shared_hits)++;
		return;
	}
	VT_COUNTER(model, l2_shared_misses)++;
	model->shared.regions[line >> VT_REGION_SHIFT] = true;
	if (direction == VT_READ) {
		VT_COUNTER(model, l2_shared_loads)++;
		vt_dram_transfer(&model->dram, VT_READ, purpose, 1, VT_LINE_SIZE);
	}
	if (vt_tag_is_dirty(old)) {
		VT_COUNTER(model, l2_shared_spills)++;
		vt_shared_write_out(model, old);
	}
}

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
