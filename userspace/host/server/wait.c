// SPDX-License-Identifier: MIT

#include "wait.h"

#include "syncobj.h"

static GQueue waits;

struct wait *wait_new(uint32_t count, uint32_t flags, int64_t deadline)
{
	struct wait *wait = g_malloc0(sizeof(*wait) + count * sizeof(wait->entries[0]));

	wait->count = count;
	wait->flags = flags;
	wait->deadline = MAX(deadline, 0);
	return wait;
}

void wait_file(struct wait *wait)
{
	wait->link.data = wait;

	/* Sync files and eventfds come first: a caller that wakes must find them ready too. */
	if (wait->call)
		g_queue_push_tail_link(&waits, &wait->link);
	else
		g_queue_push_head_link(&waits, &wait->link);
}

void wait_free(struct wait *wait)
{
	if (wait->link.data)
		g_queue_unlink(&waits, &wait->link);
	for (uint32_t i = 0; i < wait->count; i++) {
		fence_put(wait->entries[i].fence);
		g_clear_pointer(&wait->entries[i].syncobj, syncobj_put);
	}
	g_free(wait);
}

struct wait *wait_notify(struct fence *fence, int (*done)(struct wait *wait, int result),
			 void *data)
{
	struct wait *wait = wait_new(1, 0, NEVER);

	wait->entries[0].fence = fence_get(fence);
	wait->done = done;
	wait->data = data;
	wait_file(wait);
	return wait;
}

int wait_block(struct wait *wait, struct call *call)
{
	wait->call = call;
	call->wait = wait;
	wait_file(wait);
	return CALL_BLOCKED;
}

int wait_block_on_fence(struct call *call, struct fence *fence, int64_t deadline)
{
	struct wait *wait;

	if (!fence)
		return 0;
	wait = wait_new(1, 0, deadline);
	wait->entries[0].fence = fence_get(fence);
	return wait_block(wait, call);
}

static bool entry_ready(struct wait_entry *entry, uint32_t flags)
{
	if (!entry->fence)
		entry->fence = fence_find_point(entry->syncobj->fence, entry->point);
	return entry->fence &&
	       (flags & DRM_SYNCOBJ_WAIT_FLAGS_WAIT_AVAILABLE || fence_poll(entry->fence));
}

/* Returns zero, an error or CALL_BLOCKED. */
static int wait_poll(struct wait *wait)
{
	uint32_t ready = 0;

	for (uint32_t i = 0; i < wait->count; i++)
		if (entry_ready(&wait->entries[i], wait->flags) && !ready++)
			wait->first_ready = i;

	if (ready >= (wait->flags & DRM_SYNCOBJ_WAIT_FLAGS_WAIT_ALL ? wait->count : 1))
		return 0;
	/* Nobody waits here, and nobody is left who could give the syncobj a fence. */
	if (!wait->call && !wait->entries[0].fence && !wait->entries[0].syncobj->holders)
		return -ENOENT;
	return wait->deadline != NEVER && now_ns() >= wait->deadline ? -ETIME : CALL_BLOCKED;
}

static bool settle(struct wait *wait)
{
	int result = wait_poll(wait);

	if (result == CALL_BLOCKED)
		return false;
	if (wait->done)
		result = wait->done(wait, result);
	if (wait->call) {
		wait->call->wait = NULL;
		call_finish(wait->call, result);
	}
	wait_free(wait);
	return true;
}

void waits_settle(void)
{
	bool again;

	/* The end of one wait can give a fence to a syncobj that an earlier one watches. */
	do {
		again = false;
		for (GList *link = waits.head, *next; link; link = next) {
			next = link->next;
			/* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): freeing a wait unlinks it */
			again |= settle(link->data);
		}
	} while (again);
}

int64_t waits_deadline(void)
{
	int64_t deadline = NEVER;

	for (GList *link = waits.head; link; link = link->next)
		deadline = MIN(deadline, ((struct wait *)link->data)->deadline);
	return deadline;
}
