// SPDX-License-Identifier: MIT
#include "gpu/model/shared_portion.h"

/* Reads the lines that hold a block, each once. */
vt_inline void fill(struct vt_model *model, const struct vt_texel_lookup *lookup)
{
	uint32_t runs = lookup->tag.layout == VTILE_LAYOUT_TILED ? 1 : VT_BLOCK_SIZE;
	uint32_t address = vt_block_address(lookup), bytes = vt_block_run(lookup);
	uint32_t previous = UINT32_MAX;

	for (uint32_t run = 0; run < runs; run++, address += lookup->stride) {
		uint32_t lines = DIV_ROUND_UP(address % VT_LINE_SIZE + bytes, VT_LINE_SIZE);

		for (uint32_t i = 0; i < lines; i++) {
			uint32_t line = (address + i * VT_LINE_SIZE) >> VT_LINE_SHIFT;

			if (line == previous)
				continue;
			VT_COUNTER(model, texel_fill_lines)++;
			vt_shared_request(model, line, VT_PURPOSE_TEXTURE, VT_READ);
			previous = line;
		}
	}
}

/* A block hits if every entry that it takes has its tag. Afterwards they all do. */
vt_inline bool look_up(const struct vt_sets *sets, const struct vt_texel_lookup *lookup)
{
	uint32_t entries = vt_block_entries(lookup->tag.texel_bytes);
	uint64_t *set = vt_set(sets, lookup->set), tag = lookup->tag.bits;
	bool hit = true;

	do {
		uint32_t way = vt_set_find(set, sets->ways, tag, UINT64_MAX);

		hit &= set[way] == tag;
		vt_set_use(set, sets->ways, way, tag);
		set += sets->stride;
	} while (--entries);
	return hit;
}

static void trace_lookup(struct vt_model *model, uint32_t cache,
			 const struct vt_texel_lookup *lookup, bool hit)
{
	union vt_texel_tag tag = lookup->tag;

	if (lookup->starts_request)
		VT_TRACE(model->trace, "sample %u", cache);
	VT_TRACE(model->trace, "block %x %s %u %u %u %u %x %s", (uint32_t)tag.image,
		 tag.layout == VTILE_LAYOUT_TILED ? "tiled" : "linear", (uint32_t)tag.texel_bytes,
		 lookup->stride, (uint32_t)tag.x, (uint32_t)tag.y, lookup->sub_blocks,
		 hit ? "hit" : "miss");
}

void VT_SIMD(vt_texel_cache_look_up)(struct vt_model *model, uint32_t cache,
				     const struct vt_texel_lookup *lookups, uint32_t count)
{
	const struct vt_sets sets = model->texel[cache].sets;
	uint32_t misses = 0;

	for (const struct vt_texel_lookup *lookup = lookups; lookup < lookups + count; lookup++) {
		bool hit = look_up(&sets, lookup);

		if (unlikely(model->trace))
			trace_lookup(model, cache, lookup, hit);
		if (!hit) {
			misses++;
			fill(model, lookup);
		}
	}
	VT_TEXEL_COUNTER(model, cache, misses) += misses;
	VT_TEXEL_COUNTER(model, cache, hits) += count - misses;
}
