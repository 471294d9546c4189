/* SPDX-License-Identifier: MIT */
#ifndef VTILE_HOST_SYNC_FILE_H
#define VTILE_HOST_SYNC_FILE_H

#include "call.h"
#include "fence.h"

/* Gives the caller a sync file for @fence, as call_return_fd() does. */
int sync_file_return(struct call *call, struct fence *fence, const __s32 *field);

/* The fence of the caller's descriptor @fd, with no new reference; NULL if it is no sync file. */
struct fence *sync_file_fence(const struct call *call, int fd);

int sync_file_ioctl(struct call *call);

#endif /* VTILE_HOST_SYNC_FILE_H */
