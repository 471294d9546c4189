/* SPDX-License-Identifier: MIT */
#ifndef VTILE_HOST_CONTEXT_H
#define VTILE_HOST_CONTEXT_H

#include "call.h"

struct context {
	unsigned int references; /* its id and its jobs */
	enum drm_vtile_priority priority;
	uint32_t resets;
	struct space *space;
	struct vtile_tiling tiling;
	struct vtile_ledger *ledger;
	GQueue jobs; /* that have not finished, oldest first */
	struct vt_context *model; /* the queue thread's; NULL before the first job */
};

struct context *context_get(struct context *context);
void context_put(void *pointer);

int context_create_ioctl(struct call *call, void *argument);
int context_destroy_ioctl(struct call *call, void *argument);
int context_query_ioctl(struct call *call, void *argument);
int context_get_counters_ioctl(struct call *call, void *argument);
int context_get_tiling_ioctl(struct call *call, void *argument);

#endif /* VTILE_HOST_CONTEXT_H */
