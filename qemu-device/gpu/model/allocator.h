/* SPDX-License-Identifier: MIT */
#ifndef VT_MODEL_ALLOCATOR_H
#define VT_MODEL_ALLOCATOR_H

/* Hands raster tiles to the SMs' queues. A tile is known by its place in the order. */

#include "gpu/model/order.h"
#include "gpu/model/trace.h"

#define VT_MAX_QUEUE_LENGTH 64

struct vt_queue {
	uint32_t tiles[VT_MAX_QUEUE_LENGTH];
	uint32_t first, length;
};

enum vt_mode {
	VT_MODE_SPATIAL,
	VT_MODE_BALANCE,
	VT_MODE_ROUND_ROBIN
};

struct vt_tile_allocator {
	const struct vt_settings *settings;
	const struct vt_tile_order *order;
	struct vt_trace *trace;
	uint64_t *counters;
	uint32_t sms;

	uint32_t next; /* the first tile that is in no queue yet */
	enum vt_mode mode;
	struct vt_queue queues[VTILE_MAX_SMS];
};

/* Empties the queues and fills them for a new part. */
void vt_allocator_start(struct vt_tile_allocator *allocator, uint64_t now);

/* Hands out whatever the queues' lengths now call for. */
void vt_allocator_run(struct vt_tile_allocator *allocator, uint64_t now);

static inline uint32_t vt_queue_front(const struct vt_queue *queue)
{
	return queue->tiles[queue->first];
}

static inline void vt_queue_pop(struct vt_queue *queue)
{
	queue->first = (queue->first + 1) % VT_MAX_QUEUE_LENGTH;
	queue->length--;
}

#endif /* VT_MODEL_ALLOCATOR_H */
