// SPDX-License-Identifier: MIT
#include "gpu/model/shared_portion.h"

bool vt_shared_init(struct vt_model *model)
{
	const struct vt_settings *settings = model->settings;
	uint32_t lines = (settings->l2_size - vt_settings_tile_portion(settings)) / VT_LINE_SIZE;

	return vt_sets_init(&model->shared.sets, lines / settings->l2_ways, settings->l2_ways);
}

void vt_shared_request_run(struct vt_model *model, uint32_t first, uint32_t lines,
			   enum vt_purpose purpose, enum vt_direction direction)
{
	uint32_t batch[64];

	for (uint32_t end = first + lines, count; first < end; first += count) {
		count = MIN(end - first, ARRAY_SIZE(batch));
		for (uint32_t i = 0; i < count; i++)
			batch[i] = first + i;
		VT_SIMD_PICK(model->avx2, vt_shared_request)(model, batch, count, purpose,
							     direction);
	}
}

bool vt_shared_holds(const struct vt_model *model, uint32_t line)
{
	const uint64_t *set = vt_shared_set(&model->shared.sets, line);

	return vt_shared_may_hold(model, line, line + 1) &&
	       (uint32_t)set[vt_set_find(set, model->shared.sets.ways, line, VT_TAG_LINE)] == line;
}

void vt_shared_supersede(struct vt_model *model, uint32_t line)
{
	uint64_t *set = vt_shared_set(&model->shared.sets, line);
	uint32_t way = vt_set_find(set, model->shared.sets.ways, line, VT_TAG_LINE);

	if ((uint32_t)set[way] != line)
		return;
	if (vt_tag_is_dirty(set[way])) {
		VT_COUNTER(model, l2_shared_writebacks)++;
		if (model->settings->merge_writes)
			VT_COUNTER(model, merged_writes)++;
		else
			vt_shared_write_out(model, set[way]);
	}
	vt_set_remove(set, model->shared.sets.ways, way);
}

static void drop_from_set(struct vt_model *model, uint64_t *set, uint32_t first, uint32_t lines)
{
	for (uint32_t way = model->shared.sets.ways; way--;) {
		if ((uint32_t)set[way] - first < lines) {
			VT_COUNTER(model, l2_shared_discards) += vt_tag_is_dirty(set[way]);
			vt_set_remove(set, model->shared.sets.ways, way);
		}
	}
}

void vt_shared_drop(struct vt_model *model, uint32_t first, uint32_t lines)
{
	const struct vt_sets *sets = &model->shared.sets;

	if (!lines)
		return;
	VT_TRACE(model->trace, "drop %x %u", first, lines);
	for (uint32_t i = 0; i < MIN(lines, sets->count); i++)
		drop_from_set(model,
			      lines < sets->count ? vt_shared_set(sets, first + i) :
						    vt_set(sets, i),
			      first, lines);
}
