/* SPDX-License-Identifier: MIT */
#ifndef VTILE_HOST_BUFFER_H
#define VTILE_HOST_BUFFER_H

#include "call.h"
#include "fence.h"

/*
 * A GEM object: a sealed memfd, which is also its dma-buf. When only descriptors and mappings are
 * left it has no pending job, so the server forgets it, and adopts it again if it is imported.
 */
struct buffer {
	unsigned int references;
	int memfd;
	uint64_t inode; /* never reused, and the same if it is adopted again */
	uint64_t id; /* for its mmap offset */
	uint64_t size;
	struct fence *writers; /* sets for fence_accumulate() */
	struct fence *users;
};

void buffers_init(void);
int buffer_create(uint64_t size, struct buffer **buffer);

/* Takes a reference to the buffer behind the caller's dma-buf @fd. */
int buffer_import(const struct call *call, int fd, struct buffer **buffer);
struct buffer *buffer_find(uint64_t id);
struct buffer *buffer_get(struct buffer *buffer);
void buffer_put(struct buffer *buffer);

/* What an access must wait for; NULL for nothing. */
static inline struct fence *buffer_dependency(const struct buffer *buffer, bool write)
{
	return write ? buffer->users : buffer->writers;
}

void buffer_add_fence(struct buffer *buffer, struct fence *fence, bool write);

#endif /* VTILE_HOST_BUFFER_H */
