/* SPDX-License-Identifier: MIT */
#ifndef VT_MODEL_MACHINE_H
#define VT_MODEL_MACHINE_H

/* The state of the modelled machine, and what its blocks ask of each other. */

#include <inttypes.h>

#include "gpu/model/allocator.h"
#include "gpu/model/dram.h"
#include "gpu/model/replacement.h"
#include "gpu/model/work.h"
#include "gpu/runtime/control.h"

#define VT_REGION_SHIFT 10 /* lines */

/* The set-associative portion of the L2, for all but the render targets of the pass. */
struct vt_shared_portion {
	struct vt_sets sets;
	/* Regions that it has ever held a line of. Most render targets lie in none. */
	bool regions[VT_BIN_END >> VT_REGION_SHIFT];
};

/* The fully associative portion, whose lines take only the sectors that they need. */
struct vt_tile_portion {
	uint32_t *states; /* of every line in the address space */
	struct vt_recency recency;
	uint32_t used, capacity; /* sectors */
	uint64_t spanned; /* lines of the targets since the states' pages were last given back */
};

struct vt_texel_cache {
	struct vt_sets sets;
	uint64_t free; /* the cycle from which it can serve requests */
};

/* One line of a raster tile's bin list. */
#define VT_BIN_LINE_ENTRIES 7

struct vt_bin_line {
	uint32_t next, count;
	struct vt_extent {
		uint32_t first, lines;
	} entries[VT_BIN_LINE_ENTRIES]; /* primitive blocks */
};

/* Lines are numbered from 1, and 0 is none. */
struct vt_bin_list {
	uint32_t first, last;
};

struct vt_model_bins {
	VT_ARRAY(struct vt_bin_list) lists; /* by raster tile */
	VT_ARRAY(struct vt_bin_line) lines;
	uint32_t primitive_lines;
};

struct vt_cache_tile {
	uint16_t finished; /* raster tiles */
	uint16_t gpcs; /* a bit for each that has set up for it */
};

struct vt_sm {
	uint64_t clock; /* when it has finished what it has issued */
	struct vt_record *record; /* of the tile that it runs, or NULL */
	struct vt_cursor cursor;
	uint32_t tile; /* column | row << 16 */
};

struct vt_model {
	const struct vt_settings *settings;
	struct vt_trace *trace;
	uint32_t context; /* in the trace */
	uint32_t sm_count;
	bool avx2;
	struct vt_control *control;
	uint32_t unchecked; /* lines or tiles dealt with since the last checkpoint */

	/* These last from job to job. */
	struct vt_shared_portion shared;
	struct vt_tile_portion tiles;
	struct vt_texel_cache texel[VTILE_MAX_SMS / 2];

	uint64_t *job_counters;
	uint64_t counters[VTILE_MAX_COUNTER_SLOTS]; /* of this job, without the derived ones */
	uint64_t now; /* cycles since the job began */
	struct vt_dram dram;

	const struct vt_pass *pass;
	uint64_t part_start;
	struct vt_tile_order order;
	struct vt_model_bins bins;
	struct vt_tile_allocator allocator;
	VT_ARRAY(struct vt_cache_tile) cache_tiles;
	struct vt_sm sms[VTILE_MAX_SMS];
	uint64_t gpc_ready[VTILE_MAX_SMS / 2];
	bool part_complete;
};

#define VT_COUNTER(model, name) ((model)->counters[VTILE_COUNTER_##name])
#define VT_SM_COUNTER(model, sm, name) \
	((model)->counters[VTILE_SM_SLOT(sm, VTILE_SM_COUNTER_##name)])
#define VT_TEXEL_COUNTER(model, cache, name) \
	((model)->counters[VTILE_TEXEL_SLOT(cache, VTILE_TEXEL_COUNTER_##name)])

#define VT_CHECKPOINT_WORK (1u << 16)

/* One packet, batch or record can keep the model busy for seconds. Returns false to stop it. */
static inline bool vt_model_goes_on(struct vt_model *model, uint32_t work)
{
	model->unchecked += work;
	if (likely(model->unchecked < VT_CHECKPOINT_WORK))
		return true;
	model->unchecked = 0;
	return vt_control_checkpoint(model->control);
}

/* bins.c */
bool vt_model_bins_reset(struct vt_model *model);
/* Stores a primitive block and enters it in the lists of the tiles in @ranges. */
bool vt_model_bins_add(struct vt_model *model, struct vt_primitive_block block,
		       const struct vt_tile_range *ranges);
/* Reads a raster tile's list and the blocks in it. */
void vt_model_bins_read(struct vt_model *model, uint32_t tile);

/* texel_cache.c */
VT_SIMD_DECLARE(void, vt_texel_cache_look_up, struct vt_model *model, uint32_t cache,
		const struct vt_texel_lookup *lookups, uint32_t count);

/* tile_portion.c */
bool vt_tile_portion_init(struct vt_model *model);
void vt_tile_portion_finish(struct vt_model *model);
void vt_tile_portion_empty(struct vt_model *model);
void vt_tile_portion_request(struct vt_model *model, const struct vt_target_request *requests,
			     uint32_t count);
void vt_tile_portion_retire(struct vt_model *model, uint32_t cache_tile);
void vt_tile_portion_end_part(struct vt_model *model);

#endif /* VT_MODEL_MACHINE_H */
