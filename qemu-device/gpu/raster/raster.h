/* SPDX-License-Identifier: MIT */
#ifndef VT_RASTER_RASTER_H
#define VT_RASTER_RASTER_H

/*
 * Rendering one raster tile. Triangles become lists of blocks, which go through three stages:
 *
 *   coverage.c   triangles -> @pending
 *   test.c       @pending -> @fragments, by the depth and stencil tests
 *   shade.c      @fragments -> pixels, once those that were overwritten have been dropped
 */

#include "gpu/engine.h"
#include "gpu/geometry/geometry.h"

#define VT_MAX_TILE_COLUMNS (VT_RASTER_TILE_MAX / VT_BLOCK_SIZE)

/* Blocks are tested when this many wait, while they are still in the host's first cache. */
#define VT_TEST_BATCH 256

/* Quads in one call of a kernel. */
#define VT_QUAD_BATCH 256
#define VT_QUAD_ROOM (VT_QUAD_BATCH + 8)

/* Fragments of one draw. */
struct vt_fragment_run {
	const struct vt_draw *draw;
	uint32_t first, end;
};

/* One worker's raster stage. It starts zeroed. */
struct vt_raster {
	struct vt_worker *worker;
	const struct vt_pass *pass;
	struct vt_arena memory; /* the tile and the lists */
	uint32_t attachments; /* a bit for each that the pass has */
	uint32_t fragment_limit; /* covered blocks after which the fragments are shaded */
	uint64_t all_samples; /* of a block */

	struct vt_tile tile;
	struct vt_box area;
	uint32_t loaded; /* a bit for each attachment whose blocks hold pixels */
	/* The centres of the upper eight pixels in each column and row of blocks. */
	vfloat column_x[VT_MAX_TILE_COLUMNS], row_y[VT_MAX_TILE_COLUMNS];

	/* The draw that @pending belongs to, and the samples that it may cover. */
	const struct vt_draw *draw;
	uint64_t allowed_samples;
	bool scissored, bottom_edge;

	struct vt_fragment_block *pending, *fragments;
	struct vt_block_test *tests; /* one for each pending block */
	struct vt_fragment_run *runs;
	uint32_t pending_count, fragment_count, run_count;
	uint32_t covered_count; /* blocks since the fragments were last shaded */
	uint64_t *claimed; /* for each block of the tile, samples that a stage has seen */
	uint32_t *resolved;
	uint32_t triangles_seen, pixels_shaded;

	_Alignas(32) struct vt_quad quads[VT_QUAD_ROOM];
	_Alignas(32) uint32_t instructions[VT_QUAD_ROOM];
	_Alignas(32) float quad_depth[VT_QUAD_ROOM][4];
	uint32_t merged[VT_CHUNK_TRIANGLES];
};

/* The triangles of one part of a pass. */
struct vt_scene {
	struct vt_bin_grid grid;
	const struct vt_bins *bins;
	uint32_t count;
};

bool vt_raster_init(struct vt_raster *raster, struct vt_worker *worker);
void vt_raster_finish(struct vt_raster *raster);
void vt_raster_begin_pass(struct vt_raster *raster, const struct vt_pass *pass);

VT_SIMD_DECLARE(void, vt_raster_tile, struct vt_raster *raster, const struct vt_scene *scene,
		uint32_t column, uint32_t row);

/* The stages call each other within one build. */

/* Writes the blocks that a triangle covers after those in @pending, and returns their number. */
VT_SIMD_DECLARE(uint32_t, vt_cover_triangle, const struct vt_raster *raster, uint32_t offset);

/* Empties @pending. */
VT_SIMD_DECLARE(void, vt_test_pending, struct vt_raster *raster);

/* Empties @fragments. */
VT_SIMD_DECLARE(void, vt_shade_fragments, struct vt_raster *raster);

/*
 * Runs the draw's probe on up to VT_PROBE_BLOCKS blocks. It clears the samples that are
 * discarded, and fills @depth if the shader writes it.
 */
#define VT_PROBE_BLOCKS (VT_QUAD_BATCH / 4)
VT_SIMD_DECLARE(void, vt_probe_blocks, struct vt_raster *raster, struct vt_fragment_block *blocks,
		uint32_t count, float (*depth)[VT_BLOCK_PIXELS]);

/* Carries out the load action of each of @attachments that has not had it. */
VT_SIMD_DECLARE(void, vt_load_tile, struct vt_raster *raster, uint32_t attachments);

/* Carries out the store actions and the resolves. */
VT_SIMD_DECLARE(void, vt_store_tile, struct vt_raster *raster);

#define VT_COLOR_ATTACHMENTS ((1u << VTILE_MAX_COLOR_TARGETS) - 1)

static inline const struct vt_triangle *vt_triangle_at(const uint8_t *arena, uint32_t offset)
{
	return (const struct vt_triangle *)(arena + offset);
}

/* Repeats a mask of a block's pixels for four samples. */
static inline uint64_t vt_each_sample(uint32_t pixels)
{
	return pixels * 0x0001000100010001ull;
}

/* The pixels of a block that have a sample in @mask. */
static inline uint32_t vt_any_sample(uint64_t mask)
{
	mask |= mask >> 32;
	return (uint16_t)(mask | mask >> 16);
}

#endif /* VT_RASTER_RASTER_H */
