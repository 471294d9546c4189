/* SPDX-License-Identifier: MIT */
#ifndef VT_SHADER_PROTOCOL_H
#define VT_SHADER_PROTOCOL_H

#include "gpu/shader/kernel.h"

/*
 * The compiler's standard input is a stream socket. It reads this and then the shader, and
 * answers with a uint32_t size and that much code. It refuses a kernel by exiting.
 */
struct vt_compile_request {
	uint32_t shader_size;
	uint32_t avx2;
	struct vt_kernel_key key;
};

#endif /* VT_SHADER_PROTOCOL_H */
