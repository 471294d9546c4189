/* SPDX-License-Identifier: MIT */
#ifndef VTILE_HOST_LOOP_H
#define VTILE_HOST_LOOP_H

#include "device.h"

/* A descriptor that the main thread watches. */
struct source {
	int fd;
	void (*ready)(struct source *source);
};

void loop_init(void);
void loop_add(struct source *source);
void loop_close(struct source *source);

/* Sleeps without the lock until a source is ready or a deadline is due, and serves it. */
void loop_iterate(void);

/*
 * An object that clients hold as the read end of a pipe. The host's kernel counts their
 * references, and @release runs after the last close.
 */
struct export
{
	struct source source;
	uint64_t inode;
	void (*release)(struct export *export);
};

/* Returns the clients' end. */
int export_open(struct export *export, void (*release)(struct export *export));

/* @release says which kind of object is wanted. */
struct export *export_find(uint64_t inode, void (*release)(struct export *export));

#endif /* VTILE_HOST_LOOP_H */
