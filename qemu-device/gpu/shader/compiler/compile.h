/* SPDX-License-Identifier: MIT */
#ifndef VT_COMPILER_COMPILE_H
#define VT_COMPILER_COMPILE_H

#include "gpu/shader/cache.h"
#include "gpu/shader/compiler/link.h"

/* Any failure ends the process. All kernels of a process must agree on @avx2. */
struct flat_code compile_kernel(const struct vt_kernel_key *key, const struct vt_shader *shader,
				bool avx2);

#endif /* VT_COMPILER_COMPILE_H */
