// SPDX-License-Identifier: MIT
#include "gpu/model/shared_portion.h"

/* Lookups go in batches, so that nothing branches on whether one hits. */
#define BATCH 32

/* Of one block: four rows that each cross into a second line. */
#define MOST_LINES 8

/* Appends the lines that hold a block, each once. */
vt_inline uint32_t *add_lines(uint32_t *lines, const struct vt_texel_lookup *lookup)
{
	uint32_t runs = lookup->tag.layout == VTILE_LAYOUT_TILED ? 1 : VT_BLOCK_SIZE;
	uint32_t address = vt_block_address(lookup), bytes = vt_block_run(lookup);
	uint32_t previous = UINT32_MAX;

	for (uint32_t run = 0; run < runs; run++, address += lookup->stride) {
		for (uint32_t at = 0; at < address % VT_LINE_SIZE + bytes; at += VT_LINE_SIZE) {
			uint32_t line = (address + at) >> VT_LINE_SHIFT;

			*lines = line;
			lines += line != previous;
			previous = line;
		}
	}
	return lines;
}

/* Reads the blocks of those @lookups that have a bit in @missed. */
static void fill(struct vt_model *model, const struct vt_texel_lookup *lookups, uint32_t missed)
{
	uint32_t lines[BATCH * MOST_LINES], *end = lines;

	for_each_bit(i, missed)
		end = add_lines(end, &lookups[i]);
	VT_COUNTER(model, texel_fill_lines) += end - lines;
	VT_SIMD(vt_shared_request)(model, lines, end - lines, VT_PURPOSE_TEXTURE, VT_READ);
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
	uint32_t batch = model->trace ? 1 : BATCH, misses = 0;

	for (uint32_t first = 0; first < count; first += batch) {
		uint32_t missed = 0;

		for (uint32_t i = 0; i < MIN(batch, count - first); i++)
			missed |= (uint32_t)!look_up(&sets, &lookups[first + i]) << i;
		if (model->trace)
			trace_lookup(model, cache, &lookups[first], !missed);
		if (missed)
			fill(model, &lookups[first], missed);
		misses += __builtin_popcount(missed);
	}
	VT_TEXEL_COUNTER(model, cache, misses) += misses;
	VT_TEXEL_COUNTER(model, cache, hits) += count - misses;
}
