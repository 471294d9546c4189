/* SPDX-License-Identifier: MIT */
#ifndef VT_TEXTURE_SAMPLE_H
#define VT_TEXTURE_SAMPLE_H

/* The part of the shader compiler that builds texture instructions. */

#include "gpu/shader/compiler/ir.h"

/* Operands are scalars or vectors, of either type, and hold anything in inactive lanes. */
struct texture_instruction {
	enum vtile_op op; /* from SAMPLE to TEXTURE_SIZE */
	const struct vt_texture_key *key;
	ir_value texture; /* points to the struct vt_texture; the same for the whole call */
	unsigned int slot;
	int offset[3]; /* in texels */

	ir_value coords[4];
	ir_value lod; /* the bias, the level of detail or the level, if the op has one */
	ir_value gradients[6];

	bool record; /* append footprints for the active lanes */
	ir_value active; /* a vector mask; it includes helpers, and may be empty */
	ir_value step; /* a scalar */
	ir_value env; /* points to the struct vt_kernel_env */
};

/* It may add blocks, and must leave the builder in one that every path reaches. */
void texture_build(struct ir *ir, const struct texture_instruction *instr, ir_value result[4]);

#endif /* VT_TEXTURE_SAMPLE_H */
