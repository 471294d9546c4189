/* SPDX-License-Identifier: MIT */
#ifndef VT_GEOMETRY_BATCH_H
#define VT_GEOMETRY_BATCH_H

/* Cutting a pass's draws into batches, which workers can process in any order. */

#include "gpu/pass.h"

#define VT_BATCH_PRIMITIVES 512

/*
 * Consecutive positions in a draw's indices, running on from one instance into the next.
 * A primitive belongs to the batch that has its last index.
 */
struct vt_batch {
	uint32_t draw;
	uint32_t instance;
	uint32_t position;
	uint32_t length;
	uint32_t run_start; /* where the strip, fan or list that @position is in began */
};

/* The unit that a worker takes, and that has its own bins. */
#define VT_CHUNK_PRIMITIVES 2048
#define VT_CHUNK_BATCHES 64

struct vt_chunk {
	struct vt_batch batches[VT_CHUNK_BATCHES];
	uint32_t count;
};

/* Moves @next, which starts zeroed, past one chunk. Returns false if there was none left. */
bool vt_cut_chunk(const struct vt_pass *pass, struct vt_batch *next, struct vt_chunk *chunk);

/* The positions in one instance that can be part of a primitive. */
static inline uint32_t vt_draw_positions(const struct vtile_packet_draw *draw)
{
	if (draw->topology == VTILE_TOPOLOGY_TRIANGLES && !(draw->flags & VTILE_DRAW_RESTART))
		return draw->count - draw->count % 3;
	return draw->count;
}

static inline uint32_t vt_read_index(const uint8_t *indices, unsigned int size, uint32_t position)
{
	switch (size) {
	case 0:
		return position;
	case 1:
		return indices[position];
	case 2:
		return ((const uint16_t *)indices)[position];
	default:
		return ((const uint32_t *)indices)[position];
	}
}

#endif /* VT_GEOMETRY_BATCH_H */
