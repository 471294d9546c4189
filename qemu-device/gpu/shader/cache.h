/* SPDX-License-Identifier: MIT */
#ifndef VT_SHADER_CACHE_H
#define VT_SHADER_CACHE_H

#include "gpu/shader/kernel.h"

/* The bytes of shaders and kernels that are kept between jobs, and that one job can reach. */
#define VT_SHADER_CACHE_KEPT (32u << 20)
#define VT_SHADER_CACHE_LIMIT (128u << 20)

/* Validated shaders and their compiled kernels. One thread uses it at a time. */
struct vt_shader_cache;

struct vt_shader {
	struct vtile_shader_info info;
	const struct vtile_shader_header *header; /* a private copy; the instructions follow */
};

/*
 * @compiler is the helper program, started when first needed. A compilation is abandoned
 * soon after @fault becomes nonzero, and adds to @progress while it is within its limits.
 */
struct vt_shader_cache *vt_shader_cache_create(const char *compiler, bool avx2,
					       _Atomic uint32_t *fault, _Atomic uint32_t *progress);
void vt_shader_cache_destroy(struct vt_shader_cache *cache);

/* Copies @code, which may be changing, and validates the copy. On failure sets @cause. */
enum vtile_fault vt_shader_cache_load(struct vt_shader_cache *cache, const void *code, size_t size,
				      const struct vt_shader **shader, const char **cause);

/* Finds or compiles a kernel. @shader is NULL for the kinds that have none. */
enum vtile_fault vt_shader_cache_kernel(struct vt_shader_cache *cache,
					const struct vt_shader *shader,
					const struct vt_kernel_key *key, union vt_kernel *kernel);

/* Why that last gave VTILE_FAULT_COMPILER. The text lasts until it is called again. */
const char *vt_shader_cache_cause(const struct vt_shader_cache *cache);

/* Called between jobs. Shaders and kernels stay valid until then, when old ones may be dropped. */
void vt_shader_cache_trim(struct vt_shader_cache *cache);

#endif /* VT_SHADER_CACHE_H */
