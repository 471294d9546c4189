/* SPDX-License-Identifier: MIT */
/* What the preload library and the server say to each other. */
#ifndef VTILE_HOST_PROTOCOL_H
#define VTILE_HOST_PROTOCOL_H

#include <stdint.h>

#define HOST_DIRECTORY "/dev/vtile"
#define HOST_SOCKET HOST_DIRECTORY "/socket"

#define HOST_NODE_MAJOR 226
#define HOST_NODE_MINOR 128

/*
 * The files that the server stands behind are socket inodes, which nobody can open, and an open
 * render node is a pipe. Their modification time marks them: HOST_MARK seconds and an enum
 * host_node in nanoseconds. So the library keeps no table of paths or descriptors, and nothing
 * goes stale on dup(), fork(), exec() or close().
 */
#define HOST_MARK 0x7674696c

enum host_node {
	HOST_NODE_NONE,
	HOST_NODE_RENDER,
	HOST_NODE_COUNTERS,
	HOST_NODE_TILING
};

enum host_operation {
	HOST_OPEN,
	HOST_IOCTL,
	HOST_MMAP
};

/* The server reads and writes the caller's memory itself, as a kernel would. */
struct host_request {
	uint32_t operation;
	int32_t fd;
	uint64_t inode; /* of @fd */
	union {
		struct {
			uint32_t node;
			uint32_t flags;
		} open;
		struct {
			uint64_t command;
			uint64_t argument;
		} ioctl;
		struct {
			uint64_t offset;
			uint64_t size;
		} mmap;
	};
};

/* The descriptor is not the server's, so the real call applies. */
#define HOST_FOREIGN 1

/* A descriptor may come with it. */
struct host_reply {
	int32_t result; /* zero, HOST_FOREIGN or a negative errno */
	uint32_t inherit; /* the descriptor stays open across exec() */
	uint64_t fd_address; /* where an ioctl returns its number */
};

#endif /* VTILE_HOST_PROTOCOL_H */
