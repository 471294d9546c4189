/* SPDX-License-Identifier: MIT */
#ifndef VT_COMPILER_FOOTPRINT_H
#define VT_COMPILER_FOOTPRINT_H

#include "gpu/shader/compiler/ir.h"

/* Takes the next struct vt_footprint of the struct vt_kernel_env at @env, and points to it. */
ir_value footprint_next(struct ir *ir, ir_value env);

/* Records that the lanes of the mask @lanes stored to @words of buffer @slot, if any did. */
void footprint_store(struct ir *ir, ir_value env, ir_value step, unsigned int slot, ir_value lanes,
		     ir_value words);

#endif /* VT_COMPILER_FOOTPRINT_H */
