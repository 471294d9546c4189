/* SPDX-License-Identifier: MIT */
#ifndef VTILE_HOST_GEM_H
#define VTILE_HOST_GEM_H

#include "buffer.h"
#include "file.h"

/* A file has at most one handle for a buffer. */
struct handle {
	struct file *file;
	struct buffer *buffer;
	struct binding *binding; /* or NULL */
	uint32_t id;
	uint64_t listed_in; /* the last submit call that listed it */
	bool written; /* by that call's job */
};

void gem_handle_close(void *pointer);
int gem_mmap(struct call *call);

int gem_create_ioctl(struct call *call, void *argument);
int gem_close_ioctl(struct call *call, void *argument);
int gem_mmap_offset_ioctl(struct call *call, void *argument);
int gem_wait_ioctl(struct call *call, void *argument);
int gem_bind_ioctl(struct call *call, void *argument);
int prime_handle_to_fd_ioctl(struct call *call, void *argument);
int prime_fd_to_handle_ioctl(struct call *call, void *argument);

int dma_buf_ioctl(struct call *call);

#endif /* VTILE_HOST_GEM_H */
