/* SPDX-License-Identifier: MIT */
#ifndef VT_MODEL_WORK_H
#define VT_MODEL_WORK_H

/* The inside of a record: what the model plays. */

#include "gpu/model/array.h"
#include "gpu/model/purpose.h"
#include "gpu/model/record.h"
#include "gpu/model/units.h"
#include "gpu/settings.h"
#include "gpu/simd.h"

struct vt_model;

#define VT_MAX_STEP_SIZE 64

/* Of one block in one attachment: four unaligned rows of 16-byte pixels with four samples. */
#define VT_MAX_BLOCK_LINES 20

/* A texel cache's tag. The address of the image stands for the texture, level and layer. */
union vt_texel_tag {
	struct {
		uint64_t image : 32;
		uint64_t x : 12, y : 12; /* of the block */
		uint64_t layout : 3;
		uint64_t texel_bytes : 5;
	};
	uint64_t bits;
};

struct vt_texel_lookup {
	union vt_texel_tag tag;
	uint32_t stride;
	uint16_t set : 15; /* the first, if the block takes several entries */
	uint16_t starts_request : 1; /* this and the next are only for the trace */
	uint16_t sub_blocks;
};

static inline uint32_t vt_texel_sets(const struct vt_settings *settings)
{
	return settings->texel_size / VT_LINE_SIZE / settings->texel_ways;
}

/* Entries of a texel cache, in consecutive sets, that a block takes. */
static inline uint32_t vt_block_entries(uint32_t texel_bytes)
{
	return MAX(texel_bytes * VT_BLOCK_PIXELS / VT_LINE_SIZE, 1);
}

/* Bytes of a block that lie side by side in memory: all of it, or one of its four rows. */
static inline uint32_t vt_block_run(const struct vt_texel_lookup *lookup)
{
	return lookup->tag.texel_bytes *
	       (lookup->tag.layout == VTILE_LAYOUT_TILED ? VT_BLOCK_PIXELS : VT_BLOCK_SIZE);
}

static inline uint32_t vt_block_address(const struct vt_texel_lookup *lookup)
{
	return lookup->tag.image +
	       vtile_pixel_offset(lookup->tag.layout, lookup->stride, lookup->tag.texel_bytes,
				  lookup->tag.x * VT_BLOCK_SIZE, lookup->tag.y * VT_BLOCK_SIZE);
}

/* A request to the L2's shared portion. */
struct vt_shared_request {
	uint32_t line;
	uint8_t purpose, direction;
};

/* A request to the L2's cache-tile portion. */
struct vt_target_request {
	uint32_t line;
	uint8_t sectors; /* that the line takes once it is written; 0 if it is only read */
	uint8_t readers; /* primitives that wait for it */
	bool cleared; /* the pass starts by clearing it */
};

/* One primitive's use of one block of a raster tile, with a bit for each attachment. */
struct vt_touch {
	uint16_t block;
	uint8_t read, written;
};

/* Raster tiles x0 <= column <= x1 and y0 <= row <= y1. */
struct vt_tile_range {
	uint16_t x0, y0, x1, y1;
};

/* Consecutive binned triangles, stored with their vertices. */
struct vt_primitive_block {
	uint32_t lines;
	uint32_t ranges; /* of the tiles that its triangles overlap */
};

/* What an SM issues at once. It takes so many elements from each array of its phase. */
struct vt_step {
	uint32_t lookups, requests, touches, targets, primitive_blocks;

	uint32_t size; /* quads, or groups of four vertices, or block tests */
	uint32_t triangles; /* to set up */
	uint32_t texel_requests, bank_conflicts;
	uint32_t texel_lookups; /* with those left out of the array, which are certain to hit */
	uint64_t instructions;
};

/* A tile's phases are played in this order. A chunk of geometry has only the first. */
enum vt_phase_kind {
	VT_PHASE_GEOMETRY,
	VT_PHASE_PROBE,
	VT_PHASE_TEST,
	VT_PHASE_COLOR,
	VT_PHASES
};

struct vt_phase {
	VT_ARRAY(struct vt_step) steps;
	VT_ARRAY(struct vt_texel_lookup) lookups;
	VT_ARRAY(struct vt_shared_request) requests;
	VT_ARRAY(struct vt_touch) touches;
	VT_ARRAY(struct vt_target_request) targets;
};

/* How far a record has been played. */
struct vt_cursor {
	uint32_t phase, step;
	uint32_t lookup, request, target;
};

struct vt_record {
	const struct vt_settings *settings;
	bool avx2;
	bool failed;
	_Atomic int64_t *room;
	int64_t bytes; /* taken from it */

	struct vt_phase phases[VT_PHASES];
	VT_ARRAY(struct vt_primitive_block) primitive_blocks;
	VT_ARRAY(struct vt_tile_range) ranges;
	uint32_t triangles, fragments;

	/* Only while it is written. */
	const struct vt_pass *pass;
	const struct vt_tile *tile;
	uint32_t last_triangle; /* of the last colour touch */
	VT_ARRAY(struct vt_block_state) blocks;
	VT_ARRAY(uint16_t) stamps; /* for each vertex, the last primitive block that stored it */
};

/* A raster tile's block, while its touches are turned into requests. */
struct vt_block_state {
	uint64_t use; /* in one step: a byte for each attachment, of readers and VT_USE_WRITTEN */
	uint8_t sectors[VT_ATTACHMENTS];
	uint8_t written; /* attachments, by the whole tile */
	bool plane; /* the last depth write covered it */
};

#define VT_USE_WRITTEN 0x80

bool vt_record_grow(struct vt_record *record, void **data, uint32_t *capacity, size_t wanted,
		    size_t size);

/* Makes room in one of @record's arrays, or marks the record as failed. */
#define vt_record_reserve(record, array, more) \
	(vt_array_fits(array, more) || vt_record_grow(record, VT_ARRAY_GROWTH(array, more)))

void vt_record_reset(struct vt_record *record, const struct vt_pass *pass);

/* Appends an empty step; NULL on failure. */
struct vt_step *vt_record_add_step(struct vt_record *record, struct vt_phase *phase);

/* Adds a request to the last step of the geometry phase, unless it repeats the one before. */
void vt_record_request(struct vt_record *record, uint32_t line, enum vt_purpose purpose,
		       enum vt_direction direction);

/* Some quads of one kernel call, all for the last step of @phase. */
struct vt_quad_run {
	struct vt_phase *phase;
	const struct vt_bindings *bindings;
	uint16_t textures; /* a bit for each slot that the shader uses */
	bool stores; /* the shader writes to buffers */
	const struct vt_quad *quads; /* of the call; NULL for vertices */
	uint32_t first, end;
	const struct vt_footprint *footprint, *footprints_end; /* those not yet passed */
};

VT_SIMD_DECLARE(void, vt_record_texels, struct vt_record *record, struct vt_quad_run *run);
VT_SIMD_DECLARE(void, vt_record_targets, struct vt_record *record);

#endif /* VT_MODEL_WORK_H */
