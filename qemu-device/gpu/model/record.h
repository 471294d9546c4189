/* SPDX-License-Identifier: MIT */
#ifndef VT_MODEL_RECORD_H
#define VT_MODEL_RECORD_H

/*
 * The work of one raster tile or one chunk of geometry, written by a worker for the
 * model. Workers fill different records at once, so whatever can be worked out
 * without the caches' state is best worked out here.
 *
 * How the renderer cuts the work into calls must not matter: two calls mean the same
 * as one call with both arrays.
 */

#include "gpu/pass.h"

struct vt_record;
struct vt_settings;

/* A record takes the bytes that it grows by from *@room, which other records may share. */
struct vt_record *vt_record_create(const struct vt_settings *settings, bool avx2,
				   _Atomic int64_t *room);
void vt_record_destroy(struct vt_record *record);

/* Empties it and gives those bytes back. */
void vt_record_shrink(struct vt_record *record);

/* Whether it ran out of memory, or out of room, since it was begun. */
bool vt_record_failed(const struct vt_record *record);

/* What a recording kernel left behind. */
struct vt_kernel_log {
	const uint32_t *instructions;
	const struct vt_footprint *footprints;
	uint32_t footprint_count;
};

/* A batch of one draw's primitives, whose distinct vertices are shaded once each. */
struct vt_batch_log {
	const struct vt_draw *draw;
	uint32_t first_index, index_count; /* positions read, running on into later instances */
	uint32_t primitives;
	const uint32_t *ids, *instances; /* of the vertices */
	uint32_t vertices;
	uint32_t clip_vertices; /* made by clipping, and numbered after the others */
	struct vt_kernel_log kernel;

	/* The triangles that were binned. */
	const struct vt_box *boxes;
	const uint16_t (*corners)[3]; /* numbers of their vertices in the batch */
	uint32_t triangles;
};

void vt_record_begin_geometry(struct vt_record *record, const struct vt_pass *pass);
void vt_record_batch(struct vt_record *record, const struct vt_batch_log *batch);

/* One triangle's depth and stencil tests in one block. */
struct vt_block_test {
	uint16_t index; /* as in struct vt_fragment_block */
	uint16_t flags;
};

#define VT_TEST_DEPTH_READ (1 << 0)
#define VT_TEST_DEPTH_WRITTEN (1 << 1)
#define VT_TEST_DEPTH_PLANE (1 << 2) /* every sample now lies on the triangle's plane */
#define VT_TEST_STENCIL_READ (1 << 3)
#define VT_TEST_STENCIL_WRITTEN (1 << 4)

/* @tile stays valid until vt_record_end_tile(), and by then holds what was drawn. */
void vt_record_begin_tile(struct vt_record *record, const struct vt_pass *pass,
			  const struct vt_tile *tile);

/* Every block in which a triangle covers a sample, even with no test, in primitive order. */
void vt_record_tests(struct vt_record *record, const struct vt_block_test *tests, uint32_t count);

/* Quads that were shaded, in primitive order, with their masks after discards. Skip padding. */
void vt_record_quads(struct vt_record *record, const struct vt_draw *draw, enum vt_kernel_kind kind,
		     const struct vt_quad *quads, uint32_t count, const struct vt_kernel_log *log);

/* @triangles is how many had a box that overlaps the tile; @fragments as in the counter. */
void vt_record_end_tile(struct vt_record *record, uint32_t triangles, uint32_t fragments);

#endif /* VT_MODEL_RECORD_H */
