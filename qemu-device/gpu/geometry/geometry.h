/* SPDX-License-Identifier: MIT */
#ifndef VT_GEOMETRY_GEOMETRY_H
#define VT_GEOMETRY_GEOMETRY_H

#include "gpu/geometry/bins.h"
#include "gpu/geometry/mesh.h"
#include "gpu/runtime/worker.h"

#define VT_CHUNK_TRIANGLES (VT_CHUNK_PRIMITIVES * VT_CLIPPED_TRIANGLES)

/* One worker's geometry stage. It starts zeroed. */
struct vt_geometry {
	struct vt_mesh mesh;
	struct vt_slab slab;
	bool avx2;

	/* The triangles of the chunk so far. */
	struct vt_box boxes[VT_CHUNK_TRIANGLES + VT_LANES];
	uint32_t offsets[VT_CHUNK_TRIANGLES];
	uint32_t triangles;
};

/* Shades, clips, culls, sets up and bins a chunk. @bins is valid unless the job fails. */
void vt_geometry_run(struct vt_geometry *geometry, struct vt_worker *worker,
		     const struct vt_chunk *chunk, struct vt_bin_grid grid, struct vt_bins *bins);

#endif /* VT_GEOMETRY_GEOMETRY_H */
