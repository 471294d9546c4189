// SPDX-License-Identifier: MIT
/* Reads and writes of the L2's shared portion. */
#include "gpu/model/shared_portion.h"

/* Makes @line the most recent; @written is its tag's upper bits. Returns the way's old tag. */
vt_inline uint64_t touch(const struct vt_sets *sets, uint32_t line, uint64_t written)
{
	uint64_t *set = vt_shared_set(sets, line);
	uint32_t way = vt_set_find(set, sets->ways, line, VT_TAG_LINE);
	uint64_t old = set[way], kept = old & -(uint64_t)((uint32_t)old == line);

	vt_set_use(set, sets->ways, way, line | (written ?: kept));
	return old;
}

/* A write that misses takes a way without reading DRAM. */
void VT_SIMD(vt_shared_request)(struct vt_model *model, const uint32_t *lines, uint32_t count,
				enum vt_purpose purpose, enum vt_direction direction)
{
	const struct vt_sets sets = model->shared.sets;
	uint64_t written = direction == VT_WRITE ? (uint64_t)(purpose + 1) << 32 : 0;
	uint32_t misses = 0;

	for (uint32_t i = 0; i < count; i++) {
		uint32_t line = lines[i];
		uint64_t old = touch(&sets, line, written);
		bool missed = (uint32_t)old != line;

		VT_TRACE(model->trace, "%s %x %s %s", written ? "write" : "read", line,
			 vt_purpose_name(purpose), missed ? "miss" : "hit");
		misses += missed;
		model->shared.regions[line >> VT_REGION_SHIFT] = true;
		if (unlikely(missed & vt_tag_is_dirty(old))) {
			VT_COUNTER(model, l2_shared_spills)++;
			vt_shared_write_out(model, old);
		}
	}
	VT_COUNTER(model, l2_shared_requests) += count;
	VT_COUNTER(model, l2_shared_hits) += count - misses;
	VT_COUNTER(model, l2_shared_misses) += misses;
	if (direction == VT_READ) {
		VT_COUNTER(model, l2_shared_loads) += misses;
		vt_dram_transfer(&model->dram, VT_READ, purpose, misses, misses * VT_LINE_SIZE);
	}
}
