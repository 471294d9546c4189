/* SPDX-License-Identifier: MIT */
#ifndef TEXTURE_RIG_H
#define TEXTURE_RIG_H

/* Runs one texture instruction in a compiled fragment kernel, with any operands in each lane. */

#include "gpu/texture/texture.h"
#include "reference.h"

/* A kernel works in batches, and this leaves the last one short. */
#define RIG_QUADS 132

#define RIG_INPUT_WORDS (sizeof(struct lane_input) / sizeof(uint32_t))

struct rig_quad {
	union vtile_color rgba[4];
	struct texel_set reads[4];
	uint64_t order; /* a hash of its footprints, as the model takes them */
};

struct rig {
	uint8_t *memory;

	struct reference state;
	struct vt_texture texture;
	struct lane_input inputs[RIG_QUADS][4];
	unsigned int constants; /* a bit for each word that every lane takes from the first one */
	bool branch; /* only the active lanes run the instruction; otherwise all must be active */
	const char *program; /* if set, it runs instead, from r0 and on to r12..15 */
};

struct rig *rig_create(void);
void rig_destroy(struct rig *rig);

/*
 * Binds rig->state.packet so that it ends where the address space does. Only its pages can be read.
 * Returns its first byte.
 */
uint8_t *rig_bind(struct rig *rig);

#define RIG_AVX2 (1 << 0)
#define RIG_RECORD (1 << 1)
#define RIG_REGROUP (1 << 2) /* each quad has another neighbour */

void rig_run(struct rig *rig, unsigned int flags, struct rig_quad out[RIG_QUADS]);

#endif /* TEXTURE_RIG_H */
