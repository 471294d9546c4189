// SPDX-License-Identifier: MIT

#include "fence.h"

/* From 1, so that a new fence has never been found pending. */
static uint64_t signals = 1;

struct fence *fence_new(void)
{
	return fence_get(g_new0(struct fence, 1));
}

struct fence *fence_new_signalled(void)
{
	struct fence *fence = fence_new();

	fence_signal(fence, 0);
	return fence;
}

struct fence *fence_get(struct fence *fence)
{
	if (fence)
		fence->references++;
	return fence;
}

void fence_put(struct fence *fence)
{
	while (fence && !--fence->references) {
		struct fence *previous = fence->previous;

		fence_put(fence->inner);
		g_free(fence);
		fence = previous;
	}
}

void fence_signal(struct fence *fence, int error)
{
	signals++;
	fence->signalled = true;
	fence->error = error;
	fence->timestamp = now_ns();
}

/* Marks a join whose parts have all signalled, and lets go of them. */
static void collapse(struct fence *join)
{
	for (struct fence *link = join; link; link = link->previous) {
		const struct fence *part = link->inner ?: link;

		/* On a timeline an error belongs to its own point, not to all later ones. */
		if (!join->error && (link == join || !join->point))
			join->error = part->error;
		join->timestamp = MAX(join->timestamp, part->timestamp);
	}
	join->signalled = true;
	g_clear_pointer(&join->inner, fence_put);
	g_clear_pointer(&join->previous, fence_put);
}

/* Joins share their parts, so without remembering what is pending this takes exponential time. */
bool fence_poll(struct fence *fence)
{
	struct fence *finished = fence; /* the newest link that this call does not find pending */
	struct fence *link;

	for (link = fence; link && !link->signalled; link = link->previous) {
		if (link->pending_at == signals) {
			finished = link;
			break;
		}
		if (!link->inner || !fence_poll(link->inner))
			finished = link->previous;
	}
	for (link = fence; link != finished; link = link->previous)
		link->pending_at = signals;

	if (finished && !finished->signalled && finished->pending_at != signals)
		collapse(finished);
	return fence->signalled;
}

struct fence *fence_join(struct fence *previous, struct fence *inner)
{
	struct fence *join = fence_new();

	/* Polling drops the finished links, which keeps a list short that nobody waits on. */
	if (previous)
		fence_poll(previous);
	join->previous = fence_get(previous);
	join->inner = fence_get(inner);
	return join;
}

void fence_accumulate(struct fence **set, struct fence *fence)
{
	struct fence *old = *set;

	if (!fence || fence == old || fence_poll(fence))
		return;
	*set = old && !fence_poll(old) ? fence_join(old, fence) : fence_get(fence);
	fence_put(old);
}

/* A point that is out of order does not move the timeline back. */
struct fence *fence_add_point(struct fence *previous, struct fence *inner, uint64_t point)
{
	struct fence *join = fence_join(previous, inner);
	uint64_t last = previous ? previous->point : 0;

	join->point = MAX(point, last);
	join->previous_point = point > last ? last : 0;
	return join;
}

struct fence *fence_find_point(struct fence *timeline, uint64_t point)
{
	if (!timeline || point > timeline->point)
		return NULL;

	while (point && point <= timeline->previous_point) {
		if (timeline->signalled)
			return fence_new_signalled();
		timeline = timeline->previous;
	}
	return fence_get(timeline);
}

uint64_t fence_signalled_point(struct fence *timeline)
{
	if (timeline)
		fence_poll(timeline);
	while (timeline && !timeline->signalled)
		timeline = timeline->previous;
	return timeline ? timeline->point : 0;
}
