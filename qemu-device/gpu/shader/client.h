/* SPDX-License-Identifier: MIT */
#ifndef VT_SHADER_CLIENT_H
#define VT_SHADER_CLIENT_H

/* Runs the compiler in a process of its own, since LLVM can neither be cancelled nor fail. */

#include <sys/types.h>

#include "gpu/shader/protocol.h"

struct vt_compiler {
	char *path;
	_Atomic uint32_t *fault, *progress;
	pid_t pid; /* 0 while it is not running */
	int socket;
	int messages; /* a file with its standard error */
	char cause[160]; /* of the last VTILE_FAULT_COMPILER */
};

/* A mapping that can be executed and not written. */
struct vt_code {
	void *start;
	size_t size;
};

/* Starts the compiler if need be. If it is abandoned, returns what *fault held. */
enum vtile_fault vt_compiler_run(struct vt_compiler *compiler,
				 const struct vt_compile_request *request, const void *shader,
				 struct vt_code *code);
void vt_compiler_stop(struct vt_compiler *compiler);

#endif /* VT_SHADER_CLIENT_H */
