/* SPDX-License-Identifier: MIT */
#ifndef VTILE_HOST_SYNCOBJ_H
#define VTILE_HOST_SYNCOBJ_H

#include "call.h"
#include "fence.h"

struct syncobj {
	unsigned int references;
	unsigned int holders; /* the references that are handles or descriptors */
	struct fence *fence; /* or NULL */
};

void syncobj_put(struct syncobj *syncobj);
void syncobj_handle_close(void *syncobj);

/* Replaces the fence if @point is zero, and otherwise adds to the timeline. */
void syncobj_attach(struct syncobj *syncobj, struct fence *fence, uint64_t point);

int syncobj_create_ioctl(struct call *call, void *argument);
int syncobj_destroy_ioctl(struct call *call, void *argument);
int syncobj_handle_to_fd_ioctl(struct call *call, void *argument);
int syncobj_fd_to_handle_ioctl(struct call *call, void *argument);
int syncobj_wait_ioctl(struct call *call, void *argument);
int syncobj_timeline_wait_ioctl(struct call *call, void *argument);
int syncobj_reset_ioctl(struct call *call, void *argument);
int syncobj_signal_ioctl(struct call *call, void *argument);
int syncobj_timeline_signal_ioctl(struct call *call, void *argument);
int syncobj_query_ioctl(struct call *call, void *argument);
int syncobj_transfer_ioctl(struct call *call, void *argument);
int syncobj_eventfd_ioctl(struct call *call, void *argument);

#endif /* VTILE_HOST_SYNCOBJ_H */
