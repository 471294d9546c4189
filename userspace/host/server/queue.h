/* SPDX-License-Identifier: MIT */
#ifndef VTILE_HOST_QUEUE_H
#define VTILE_HOST_QUEUE_H

#include "context.h"
#include "fence.h"

struct job {
	struct context *context;
	struct vt_job work;
	struct vtile_outcome outcome;
	GPtrArray *bindings;
	struct fence *dependencies; /* a set for fence_accumulate() */
	struct fence *done;
	uint64_t order; /* among the jobs of all contexts */
};

int submit_ioctl(struct call *call, void *argument);
void job_free(struct job *job);

void queue_start(void);

/* Lets the queued jobs finish, so that the trace has them, and ends the queue thread. */
void queue_stop(void);
void queue_push(struct job *job);

/* Cancels the running job and all later ones. */
void queue_abandon(void);

/* Stops the running job with a page fault at @address. Drops the lock while it waits for that. */
void queue_fault_running_job(uint32_t address);

/* Only the queue thread may call into the engine to destroy a context's model. */
void queue_retire_model(struct vt_context *model);

/* Cancels the running job if it has hung. Returns when to look again. */
int64_t queue_watch(void);

#endif /* VTILE_HOST_QUEUE_H */
