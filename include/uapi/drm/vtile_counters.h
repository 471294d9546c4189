/* SPDX-License-Identifier: MIT */
#ifndef _VTILE_COUNTERS_H_
#define _VTILE_COUNTERS_H_

#include <linux/types.h>

#define VTILE_MAX_SMS 64

/* Who keeps a counter. */
enum vtile_counter_source {
	VTILE_SOURCE_DRIVER,
	VTILE_SOURCE_RENDERER,
	VTILE_SOURCE_MODEL, /* absent with model=off */
};

/* clang-format off */

/* X(name, source, unit, meaning). New counters go at the end. */
#define VTILE_COUNTERS(X) \
	X(jobs, DRIVER, "jobs", "Jobs that finished, with or without a fault") \
	X(jobs_failed, DRIVER, "jobs", "Jobs that ended with a fault") \
	X(frames, DRIVER, "frames", "Jobs marked as the end of a frame") \
	X(resizes, DRIVER, "rebinds", \
	  "Target changes that made the driver size the cache tile again") \
	X(resizes_skipped, DRIVER, "rebinds", "Target changes to a subset, which kept the size") \
	X(passes, RENDERER, "passes", "Render passes") \
	X(pass_parts, RENDERER, "parts", \
	  "One for each pass, and one more each time that its geometry fills the bins") \
	X(draws, RENDERER, "draws", "Draw packets") \
	X(vertices, RENDERER, "vertices", "Vertex shader invocations") \
	X(primitives, RENDERER, "primitives", "Primitives assembled") \
	X(primitives_clipped, RENDERER, "primitives", \
	  "Primitives cut by a clip plane or the guard band") \
	X(primitives_binned, RENDERER, "primitives", "Triangles left after clipping and culling") \
	X(samples_passed, RENDERER, "samples", \
	  "Covered samples that passed the depth and stencil tests") \
	X(fragments, MODEL, "pixels", "Pixels shaded, without helper lanes") \
	X(cycles, MODEL, "cycles", "Model time") \
	X(geometry_cycles, MODEL, "cycles", \
	  "The part of it spent on shading vertices and binning") \
	X(busy_cycles, MODEL, "cycles", "Time in which SMs worked, summed over them") \
	X(stall_cycles, MODEL, "cycles", \
	  "Time in which SMs waited for memory, a texel cache or their GPC") \
	X(idle_cycles, MODEL, "cycles", "Time in which SMs had no work") \
	X(quads, MODEL, "quads", "Quads shaded, for colour or as probes") \
	X(instructions, MODEL, "instructions", \
	  "Instructions run, each for a quad or for four vertices") \
	X(bin_entries, MODEL, "entries", \
	  "Primitive blocks entered in the bin lists of raster tiles") \
	X(cache_tiles, MODEL, "tiles", "Cache tiles retired") \
	X(raster_tiles, MODEL, "tiles", "Raster tiles run") \
	X(gpc_setups, MODEL, "set-ups", "Times that a GPC set up for a cache tile") \
	X(tiles_spatial, MODEL, "tiles", "Raster tiles handed out in spatial mode") \
	X(tiles_balanced, MODEL, "tiles", "Raster tiles handed out in load-balancing mode") \
	X(tiles_round_robin, MODEL, "tiles", "Raster tiles handed out in turn") \
	X(switches_to_balance, MODEL, "switches", "Changes from spatial to load-balancing mode") \
	X(switches_to_spatial, MODEL, "switches", "Changes from load-balancing to spatial mode") \
	X(queue_depth, MODEL, "tiles", \
	  "Tiles left in the queue as each tile started; divide by raster_tiles") \
	X(texel_requests, MODEL, "requests", \
	  "Reads of one mipmap level by one instruction of a quad") \
	X(texel_lookups, MODEL, "blocks", "Distinct blocks in those requests") \
	X(texel_hits, MODEL, "blocks", "Lookups that a texel cache held") \
	X(texel_misses, MODEL, "blocks", "Lookups that went to the L2") \
	X(texel_bank_conflicts, MODEL, "cycles", \
	  "Cycles lost because blocks of a request needed the same bank") \
	X(texel_fill_lines, MODEL, "lines", "Lines that texel misses read from the L2") \
	X(l2_tile_requests, MODEL, "lines", "Requests to the cache-tile portion of the L2") \
	X(l2_tile_hits, MODEL, "lines", "Those that it held") \
	X(l2_tile_misses, MODEL, "lines", "Those that it did not") \
	X(l2_tile_clears, MODEL, "lines", "Misses on fast-cleared lines, which read nothing") \
	X(l2_tile_forwards, MODEL, "lines", \
	  "Render-target lines read from the shared portion instead of DRAM") \
	X(l2_tile_loads, MODEL, "lines", \
	  "Render-target lines read from DRAM, for a miss or a resolve") \
	X(l2_tile_evictions, MODEL, "lines", "Lines pushed out before their cache tile retired") \
	X(l2_tile_spills, MODEL, "lines", "Those that were dirty, and so were written to DRAM") \
	X(l2_tile_writebacks, MODEL, "lines", \
	  "Lines stored when their cache tile retired, fast-cleared ones too") \
	X(l2_tile_discards, MODEL, "lines", "Dirty lines dropped when their cache tile retired") \
	X(l2_shared_requests, MODEL, "lines", "Requests to the shared portion of the L2") \
	X(l2_shared_hits, MODEL, "lines", "Those that it held") \
	X(l2_shared_misses, MODEL, "lines", "Those that it did not") \
	X(l2_shared_loads, MODEL, "lines", "Misses that were reads, and so went to DRAM") \
	X(l2_shared_spills, MODEL, "lines", "Dirty lines pushed out, and so written to DRAM") \
	X(l2_shared_writebacks, MODEL, "lines", \
	  "Dirty lines written because a render target overwrote them") \
	X(l2_shared_discards, MODEL, "lines", \
	  "Dirty lines dropped: invalidated, or bins after their pass") \
	X(merged_writes, MODEL, "transactions", \
	  "Writes saved on lines that were dirty in both portions") \
	X(merged_reads, MODEL, "transactions", \
	  "Reads saved on lines that several primitives waited for") \
	X(merged_adjacent, MODEL, "transactions", \
	  "Reads saved by joining adjacent render-target lines") \
	X(uncompressed_bytes, MODEL, "bytes", \
	  "Render-target lines spilled or stored, before compression") \
	X(compressed_bytes, MODEL, "bytes", "The same lines after compression") \
	X(dram_reads, MODEL, "transactions", "Reads from DRAM") \
	X(dram_writes, MODEL, "transactions", "Writes to DRAM") \
	X(dram_read_bytes, MODEL, "bytes", "Data read from DRAM") \
	X(dram_write_bytes, MODEL, "bytes", "Data written to DRAM") \
	X(dram_index_transactions, MODEL, "transactions", "DRAM reads and writes of indices") \
	X(dram_index_bytes, MODEL, "bytes", "DRAM data of indices") \
	X(dram_vertex_transactions, MODEL, "transactions", \
	  "DRAM reads and writes of vertex attributes") \
	X(dram_vertex_bytes, MODEL, "bytes", "DRAM data of vertex attributes") \
	X(dram_primitive_transactions, MODEL, "transactions", \
	  "DRAM reads and writes of shaded vertices and triangles, between binning and tiles") \
	X(dram_primitive_bytes, MODEL, "bytes", \
	  "DRAM data of shaded vertices and triangles, between binning and tiles") \
	X(dram_bin_transactions, MODEL, "transactions", "DRAM reads and writes of bin lists") \
	X(dram_bin_bytes, MODEL, "bytes", "DRAM data of bin lists") \
	X(dram_texture_transactions, MODEL, "transactions", "DRAM reads and writes of texels") \
	X(dram_texture_bytes, MODEL, "bytes", "DRAM data of texels") \
	X(dram_storage_transactions, MODEL, "transactions", \
	  "DRAM reads and writes of shader stores") \
	X(dram_storage_bytes, MODEL, "bytes", "DRAM data of shader stores") \
	X(dram_copy_transactions, MODEL, "transactions", \
	  "DRAM reads and writes of copies and fills") \
	X(dram_copy_bytes, MODEL, "bytes", "DRAM data of copies and fills") \
	X(dram_load_transactions, MODEL, "transactions", \
	  "DRAM reads and writes of render targets loaded") \
	X(dram_load_bytes, MODEL, "bytes", "DRAM data of render targets loaded") \
	X(dram_store_transactions, MODEL, "transactions", \
	  "DRAM reads and writes of render targets stored") \
	X(dram_store_bytes, MODEL, "bytes", "DRAM data of render targets stored") \
	X(dram_spill_transactions, MODEL, "transactions", \
	  "DRAM reads and writes of render targets spilled and read back") \
	X(dram_spill_bytes, MODEL, "bytes", "DRAM data of render targets spilled and read back") \
	X(dram_resolve_transactions, MODEL, "transactions", \
	  "DRAM reads and writes of resolved pixels") \
	X(dram_resolve_bytes, MODEL, "bytes", "DRAM data of resolved pixels")

/* Kept by the model for each SM, as smN.name. */
#define VTILE_SM_COUNTERS(X) \
	X(tiles, MODEL, "tiles", "Raster tiles that it ran") \
	X(quads, MODEL, "quads", "Quads that it shaded") \
	X(instructions, MODEL, "instructions", "Instructions that it ran") \
	X(busy_cycles, MODEL, "cycles", "Time in which it worked") \
	X(stall_cycles, MODEL, "cycles", "Time in which it waited") \
	X(idle_cycles, MODEL, "cycles", "Time in which it had no work") \
	X(queue_depth, MODEL, "tiles", "Tiles left in its queue as each tile started")

/* Kept by the model for each texel cache, as texelN.name. */
#define VTILE_TEXEL_COUNTERS(X) \
	X(requests, MODEL, "requests", "Requests from its two SMs") \
	X(lookups, MODEL, "blocks", "Distinct blocks in them") \
	X(hits, MODEL, "blocks", "Blocks that it held") \
	X(misses, MODEL, "blocks", "Blocks that it read from the L2") \
	X(bank_conflicts, MODEL, "cycles", "Cycles lost to bank conflicts")

/* What `tiling` shows: X(name, unit, meaning). */
#define VTILE_TILING_FIELDS(X) \
	X(targets, "targets", "Targets in the set that was sized") \
	X(bytes_per_pixel, "bytes", "Sum over the targets, for one sample") \
	X(samples, "samples", "Samples in a pixel") \
	X(budget, "bytes", "L2 space for one cache tile") \
	X(surface_factor, "percent", "Expected size of a compressed surface") \
	X(aa_factor, "percent", "Expected further compression in this anti-aliasing mode") \
	X(budget_pixels, "pixels", "Compressed pixels that the budget holds") \
	X(fixed, "flag", "1 if the fixed-size baseline replaced the result") \
	X(cache_tile_width, "pixels", "Width of a cache tile") \
	X(cache_tile_height, "pixels", "Height of a cache tile") \
	X(raster_tile_width, "pixels", "Width of a raster tile") \
	X(raster_tile_height, "pixels", "Height of a raster tile")

/* clang-format on */

#define VTILE_COUNTER_ENUM(name, ...) VTILE_COUNTER_##name,
enum vtile_counter {
	VTILE_COUNTERS(VTILE_COUNTER_ENUM) VTILE_COUNTER_COUNT
};

#define VTILE_SM_COUNTER_ENUM(name, ...) VTILE_SM_COUNTER_##name,
enum vtile_sm_counter {
	VTILE_SM_COUNTERS(VTILE_SM_COUNTER_ENUM) VTILE_SM_COUNTER_COUNT
};

#define VTILE_TEXEL_COUNTER_ENUM(name, ...) VTILE_TEXEL_COUNTER_##name,
enum vtile_texel_counter {
	VTILE_TEXEL_COUNTERS(VTILE_TEXEL_COUNTER_ENUM) VTILE_TEXEL_COUNTER_COUNT
};

#define VTILE_TILING_ENUM(name, ...) VTILE_TILING_##name,
enum vtile_tiling_field {
	VTILE_TILING_FIELDS(VTILE_TILING_ENUM) VTILE_TILING_COUNT
};

/*
 * An array of counters has three areas of a fixed size, so that adding a counter
 * moves no other: the totals, then for each pair of SMs, the two SMs and their
 * texel cache. All counters are sums, so arrays can be added and subtracted.
 */
#define VTILE_TOTAL_SLOTS 128
#define VTILE_UNIT_SLOTS 8
#define VTILE_COUNTER_SLOTS(sms) (VTILE_TOTAL_SLOTS + (sms) / 2 * 3 * VTILE_UNIT_SLOTS)
#define VTILE_MAX_COUNTER_SLOTS VTILE_COUNTER_SLOTS(VTILE_MAX_SMS)

#define VTILE_SM_SLOT(sm, counter) \
	(VTILE_COUNTER_SLOTS(sm) + (sm) % 2 * VTILE_UNIT_SLOTS + (counter))
#define VTILE_TEXEL_SLOT(cache, counter) \
	(VTILE_COUNTER_SLOTS(2 * (cache)) + 2 * VTILE_UNIT_SLOTS + (counter))

/* A counter's full name is @name, or "<group><index>.<name>" if it has a group. */
struct vtile_counter_info {
	const char *name;
	const char *unit;
	const char *meaning;
	const char *group;
	__u32 index;
	__u32 source;
};

#define VTILE_COUNTER_ROW(id, keeper, units, text) \
	{ .name = #id, .unit = units, .meaning = text, .source = VTILE_SOURCE_##keeper },

/* Describes the counter in @slot. Returns 0 if a device with that @model setting keeps none. */
static inline int vtile_counter_info(__u32 slot, int model, struct vtile_counter_info *info)
{
	static const struct vtile_counter_info totals[] = { VTILE_COUNTERS(VTILE_COUNTER_ROW) };
	static const struct vtile_counter_info sm[] = { VTILE_SM_COUNTERS(VTILE_COUNTER_ROW) };
	static const struct vtile_counter_info tex[] = { VTILE_TEXEL_COUNTERS(VTILE_COUNTER_ROW) };
	__u32 unit = (slot - VTILE_TOTAL_SLOTS) / VTILE_UNIT_SLOTS;
	__u32 counter = slot % VTILE_UNIT_SLOTS;

	if (slot < VTILE_TOTAL_SLOTS) {
		if (slot >= VTILE_COUNTER_COUNT)
			return 0;
		*info = totals[slot];
	} else if (unit % 3 < 2) {
		if (counter >= VTILE_SM_COUNTER_COUNT)
			return 0;
		*info = sm[counter];
		info->group = "sm";
		info->index = unit / 3 * 2 + unit % 3;
	} else {
		if (counter >= VTILE_TEXEL_COUNTER_COUNT)
			return 0;
		*info = tex[counter];
		info->group = "texel";
		info->index = unit / 3;
	}
	return model || info->source != VTILE_SOURCE_MODEL;
}

#endif /* _VTILE_COUNTERS_H_ */
