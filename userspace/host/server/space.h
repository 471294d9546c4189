/* SPDX-License-Identifier: MIT */
#ifndef VTILE_HOST_SPACE_H
#define VTILE_HOST_SPACE_H

#include "buffer.h"

/* A file's GPU address space: a window of the server's own, into which buffers are mapped. */
struct space {
	unsigned int references;
	struct vt_memory memory;
	GTree *bindings;
	uint64_t running_job; /* its order, or zero */
};

/* A buffer's place in a space. Its handle and the jobs that list it hold references. */
struct binding {
	unsigned int references;
	struct space *space;
	struct buffer *buffer;
	uint64_t start;
	uint64_t end;
	bool writable;
	uint64_t last_job; /* the order of the last to use it */
	uint32_t lowest_use; /* by that job */
};

struct space *space_new(void);
struct space *space_get(struct space *space);
void space_put(struct space *space);

int space_bind(struct space *space, struct buffer *buffer, uint64_t address, bool writable,
	       struct binding **binding);
struct binding *binding_get(struct binding *binding);
void binding_put(void *pointer);

#endif /* VTILE_HOST_SPACE_H */
