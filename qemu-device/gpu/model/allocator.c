// SPDX-License-Identifier: MIT
#include "gpu/model/allocator.h"

#include <assert.h>

#include <inttypes.h>
#include <stdio.h>

static const struct {
	const char *name;
	enum vtile_counter tiles;
} modes[] = {
	[VT_MODE_SPATIAL] = { "spatial", VTILE_COUNTER_tiles_spatial },
	[VT_MODE_BALANCE] = { "balance", VTILE_COUNTER_tiles_balanced },
	[VT_MODE_ROUND_ROBIN] = { "round-robin", VTILE_COUNTER_tiles_round_robin },
};

static bool tiles_left(const struct vt_tile_allocator *allocator)
{
	return allocator->next < allocator->order->tiles.count;
}

static uint32_t next_tile(const struct vt_tile_allocator *allocator)
{
	return allocator->order->tiles.data[allocator->next];
}

static bool has_room(const struct vt_tile_allocator *allocator, uint32_t sm)
{
	return allocator->queues[sm].length < allocator->settings->queue_length;
}

/* The first of the SMs with the shortest queue. */
static uint32_t least_loaded(const struct vt_tile_allocator *allocator)
{
	uint32_t least = 0;

	for (uint32_t sm = 1; sm < allocator->sms; sm++) {
		if (allocator->queues[sm].length < allocator->queues[least].length)
			least = sm;
	}
	return least;
}

static bool is_level(const struct vt_tile_allocator *allocator)
{
	for (uint32_t sm = 0; sm < allocator->sms; sm++) {
		if (allocator->queues[sm].length > allocator->settings->allocation_threshold)
			return false;
	}
	return true;
}

static bool is_starving(const struct vt_tile_allocator *allocator)
{
	return allocator->queues[least_loaded(allocator)].length <
	       allocator->settings->loading_threshold;
}

static void assign(struct vt_tile_allocator *allocator, uint32_t sm)
{
	struct vt_queue *queue = &allocator->queues[sm];

	VT_TRACE(allocator->trace, "assign %u %u %u", sm, vt_tile_column(next_tile(allocator)),
		 vt_tile_row(next_tile(allocator)));
	queue->tiles[(queue->first + queue->length++) % VT_MAX_QUEUE_LENGTH] = allocator->next++;
	allocator->counters[modes[allocator->mode].tiles]++;
}

static void decide(struct vt_tile_allocator *allocator, enum vt_mode mode, uint64_t now)
{
	if (allocator->next && mode != allocator->mode)
		allocator->counters[mode == VT_MODE_SPATIAL ? VTILE_COUNTER_switches_to_spatial :
							      VTILE_COUNTER_switches_to_balance]++;
	allocator->mode = mode;

	if (!allocator->trace)
		return;
	vt_trace_write(allocator->trace, "allocate %" PRIu64 " %s", now, modes[mode].name);
	for (uint32_t sm = 0; sm < allocator->sms; sm++)
		vt_trace_write(allocator->trace, " %u", allocator->queues[sm].length);
	vt_trace_write(allocator->trace, "\n");
}

/* Hands out the next block, or what load balancing has left of it. */
static bool spatial_pass(struct vt_tile_allocator *allocator, uint64_t now)
{
	const struct vt_tile_order *order = allocator->order;
	uint32_t block;

	if (!is_level(allocator))
		return false;
	decide(allocator, VT_MODE_SPATIAL, now);
	block = vt_cache_tile_of(order, next_tile(allocator));
	do
		assign(allocator, vt_tile_home(order, next_tile(allocator)));
	while (tiles_left(allocator) && vt_cache_tile_of(order, next_tile(allocator)) == block);
	return true;
}

/* Fills every queue, always adding to the shortest. */
static bool balancing_pass(struct vt_tile_allocator *allocator, uint64_t now)
{
	if (!is_starving(allocator))
		return false;
	decide(allocator, VT_MODE_BALANCE, now);
	for (uint32_t sm = least_loaded(allocator);
	     tiles_left(allocator) && has_room(allocator, sm); sm = least_loaded(allocator))
		assign(allocator, sm);
	return true;
}

static bool round_robin_pass(struct vt_tile_allocator *allocator, uint64_t now)
{
	assert(allocator->sms);
	if (!has_room(allocator, allocator->next % allocator->sms))
		return false;
	decide(allocator, VT_MODE_ROUND_ROBIN, now);
	while (tiles_left(allocator) && has_room(allocator, allocator->next % allocator->sms))
		assign(allocator, allocator->next % allocator->sms);
	return true;
}

static bool pass(struct vt_tile_allocator *allocator, uint64_t now)
{
	switch (allocator->settings->allocator) {
	case VT_ALLOCATOR_SPATIAL:
		return spatial_pass(allocator, now);
	case VT_ALLOCATOR_BALANCE:
		return balancing_pass(allocator, now);
	case VT_ALLOCATOR_ROUND_ROBIN:
		return round_robin_pass(allocator, now);
	default:
		return spatial_pass(allocator, now) || balancing_pass(allocator, now);
	}
}

void vt_allocator_run(struct vt_tile_allocator *allocator, uint64_t now)
{
	while (tiles_left(allocator) && pass(allocator, now))
		;
}

void vt_allocator_start(struct vt_tile_allocator *allocator, uint64_t now)
{
	allocator->next = 0;
	for (uint32_t sm = 0; sm < allocator->sms; sm++)
		allocator->queues[sm].length = 0;
	vt_allocator_run(allocator, now);
}
