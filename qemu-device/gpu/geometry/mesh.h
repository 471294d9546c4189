/* SPDX-License-Identifier: MIT */
#ifndef VT_GEOMETRY_MESH_H
#define VT_GEOMETRY_MESH_H

/* One batch on its way through assembly, shading, projection, clipping, culling and set-up. */

#include "gpu/geometry/batch.h"
#include "gpu/runtime/arena.h"
#include "gpu/simd.h"

/* Pixels. Its width keeps the rasteriser's edge functions within 32 bits over 64 pixels. */
#define VT_GUARD_BAND_MIN (-8000.0f)
#define VT_GUARD_BAND_MAX 24000.0f

#define VT_CLIP_PLANES 7
#define VT_CLIPPED_CORNERS (3 + VT_CLIP_PLANES)
#define VT_CLIPPED_TRIANGLES (VT_CLIPPED_CORNERS - 2)

/* Each has room to finish a step of VT_LANES. */
#define VT_MESH_SHADED (3 * VT_BATCH_PRIMITIVES + 2 * VT_LANES)
#define VT_MESH_VERTICES (VT_MESH_SHADED + VT_BATCH_PRIMITIVES * VT_CLIPPED_CORNERS)
#define VT_MESH_TRIANGLES (VT_BATCH_PRIMITIVES * VT_CLIPPED_TRIANGLES + VT_LANES)

#define VT_VERTEX_TABLE_SIZE 4096

/* Numbers of vertices in the mesh. */
struct vt_corners {
	uint16_t vertex[3];
	uint16_t provoking;
};

struct vt_screen_vertex {
	int32_t x, y; /* in subpixels */
	float z, q;
};

/* A point is inside when factor * its coordinate + w_factor * w >= least. */
struct vt_clip_plane {
	unsigned int axis;
	float factor, w_factor, least;
};

struct vt_mesh {
	const struct vt_pass *pass;
	const struct vt_draw *draw;
	uint32_t vertices, triangles;
	struct vt_clip_plane planes[VT_CLIP_PLANES];

	_Alignas(32) uint32_t ids[VT_MESH_SHADED];
	uint32_t instances[VT_MESH_SHADED];
	uint32_t instructions[VT_MESH_SHADED];
	uint32_t outside[VT_MESH_SHADED]; /* a bit for each clip plane */

	float position[4][VT_MESH_VERTICES];
	struct vt_screen_vertex screen[VT_MESH_VERTICES];
	uint32_t varyings[VT_MESH_VERTICES]; /* arena offsets */
	struct vt_corners corners[VT_MESH_TRIANGLES];

	/* Finds a vertex by its id. Serials only rise, so old entries need no clearing. */
	struct vt_vertex_entry {
		uint32_t id, serial;
	} table[VT_VERTEX_TABLE_SIZE];
	uint32_t first_serial; /* of vertex 0 */
};

/* Fills the ids, instances and corners. */
void vt_mesh_assemble(struct vt_mesh *mesh, const struct vt_batch *batch);

void vt_mesh_set_planes(struct vt_mesh *mesh);

/* Fills @outside. Returns whether any vertex is. */
VT_SIMD_DECLARE(bool, vt_mesh_classify, struct vt_mesh *mesh);

/*
 * Replaces triangles by their parts inside the planes, which adds vertices. Returns how many
 * it cut, or -1 if the arena is full.
 */
int vt_mesh_clip(struct vt_mesh *mesh, struct vt_slab *slab);

/* Fills @screen, then drops the triangles that face away or can cover no sample. */
VT_SIMD_DECLARE(void, vt_mesh_cull, struct vt_mesh *mesh);

/* Writes the triangles and their boxes, in whole steps of VT_LANES. */
VT_SIMD_DECLARE(void, vt_mesh_set_up, struct vt_mesh *mesh, struct vt_triangle *triangles,
		struct vt_box *boxes);

#endif /* VT_GEOMETRY_MESH_H */
