/* SPDX-License-Identifier: MIT */
#ifndef VTILE_HOST_FENCE_H
#define VTILE_HOST_FENCE_H

#include "device.h"

/*
 * A job's fence is signalled by fence_signal(). Any other joins two fences, @inner and @previous,
 * and signals when both have. A timeline is a list of joins, newest first.
 */
struct fence {
	unsigned int references;
	bool signalled; /* lags behind in a join; ask fence_poll() */
	uint64_t pending_at; /* how many fences had signalled when it was last found pending */
	int error;
	int64_t timestamp;
	struct fence *inner;
	struct fence *previous;
	uint64_t
		point; /* on a timeline it stands for the points above @previous_point up to this */
	uint64_t previous_point;
};

struct fence *fence_new(void);
struct fence *fence_new_signalled(void);

/* These return a new fence and leave the caller's references alone. @previous may be NULL. */
struct fence *fence_join(struct fence *previous, struct fence *inner);
struct fence *fence_add_point(struct fence *previous, struct fence *inner, uint64_t point);

struct fence *fence_get(struct fence *fence);
void fence_put(struct fence *fence);

void fence_signal(struct fence *fence, int error);
bool fence_poll(struct fence *fence);

/* Makes *@set wait for @fence as well. An empty set is NULL. */
void fence_accumulate(struct fence **set, struct fence *fence);

/* Returns a reference to the fence of @point, or NULL if there is none yet. */
struct fence *fence_find_point(struct fence *timeline, uint64_t point);
uint64_t fence_signalled_point(struct fence *timeline);

#endif /* VTILE_HOST_FENCE_H */
