/* SPDX-License-Identifier: MIT */
#ifndef VTILE_HOST_WAIT_H
#define VTILE_HOST_WAIT_H

#include "call.h"
#include "fence.h"

/* A fence, or the point of a syncobj that will have one. The wait owns the references. */
struct wait_entry {
	struct fence *fence;
	struct syncobj *syncobj;
	uint64_t point;
};

/* No thread of the server sleeps on a fence: it files one of these. */
struct wait {
	GList link;
	uint32_t flags; /* DRM_SYNCOBJ_WAIT_FLAGS_* */
	int64_t deadline;
	/* Runs when the wait ends, with zero or an error, and returns the result of @call. */
	int (*done)(struct wait *wait, int result);
	void *data;
	struct call *call;
	uint32_t first_ready;
	uint32_t count;
	struct wait_entry entries[];
};

struct wait *wait_new(uint32_t count, uint32_t flags, int64_t deadline);

/* A wait that has been filed is freed when it ends; freeing it earlier cancels it. */
void wait_file(struct wait *wait);
void wait_free(struct wait *wait);

/* Files a wait that runs @done when @fence has signalled. */
struct wait *wait_notify(struct fence *fence, int (*done)(struct wait *wait, int result),
			 void *data);

/* These file the wait that will answer @call, and return CALL_BLOCKED. @fence may be NULL. */
int wait_block(struct wait *wait, struct call *call);
int wait_block_on_fence(struct call *call, struct fence *fence, int64_t deadline);

/* Ends the waits that are satisfied or overdue. */
void waits_settle(void);
int64_t waits_deadline(void);

#endif /* VTILE_HOST_WAIT_H */
