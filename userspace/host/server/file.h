/* SPDX-License-Identifier: MIT */
#ifndef VTILE_HOST_FILE_H
#define VTILE_HOST_FILE_H

#include "call.h"
#include "ids.h"

/* An open render node. */
struct file {
	struct export export;
	struct space *space;
	struct ids handles;
	GHashTable *handles_by_buffer;
	struct ids syncobjs;
	struct ids contexts;
};

int file_open(struct call *call, int flags);

/* The file that @call is about, or NULL. */
struct file *file_find(const struct call *call);
int file_ioctl(struct call *call);

#endif /* VTILE_HOST_FILE_H */
