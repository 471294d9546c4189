/* SPDX-License-Identifier: MIT */
#ifndef VT_COMPILER_KERNELS_H
#define VT_COMPILER_KERNELS_H

/* Each of these builds the body of ir->function for a kind of kernel. */

#include "gpu/shader/cache.h"
#include "gpu/shader/compiler/ir.h"

void vertex_kernel(struct ir *ir, const struct vt_kernel_key *key, const struct vt_shader *shader);
void fragment_kernel(struct ir *ir, const struct vt_kernel_key *key,
		     const struct vt_shader *shader);
void pack_kernel(struct ir *ir, const struct vt_kernel_key *key, const struct vt_shader *shader);
void resolve_kernel(struct ir *ir, const struct vt_kernel_key *key, const struct vt_shader *shader);

#endif /* VT_COMPILER_KERNELS_H */
