/* SPDX-License-Identifier: MIT */
#ifndef VT_MODEL_DRAM_H
#define VT_MODEL_DRAM_H

/* One bus, shared by all. Its clock counts bytes: the bandwidth times the cycle. */

#include "gpu/model/purpose.h"
#include "gpu/model/units.h"
#include "gpu/settings.h"

struct vt_traffic {
	uint64_t transactions, bytes;
};

struct vt_dram {
	const struct vt_settings *settings;
	struct vt_traffic traffic[2][VT_PURPOSE_COUNT]; /* of the job, by direction */
	struct vt_traffic unscheduled[2];
	uint64_t free; /* when the bus has done what is scheduled */
	uint64_t backlog; /* bus time that a retired cache tile still needs */
};

static inline void vt_dram_transfer(struct vt_dram *dram, enum vt_direction direction,
				    enum vt_purpose purpose, uint32_t transactions, uint32_t bytes)
{
	dram->traffic[direction][purpose].transactions += transactions;
	dram->traffic[direction][purpose].bytes += bytes;
	dram->unscheduled[direction].transactions += transactions;
	dram->unscheduled[direction].bytes += bytes;
}

/* Whether @line can join a transaction that ends before line @next. */
static inline bool vt_dram_joins(uint32_t burst_size, uint32_t next, uint32_t line)
{
	return (line == next) & ((line * VT_LINE_SIZE & (burst_size - 1)) != 0);
}

/* Queues the transfers since the last call at cycle @now. Returns when they are complete. */
uint64_t vt_dram_wait(struct vt_dram *dram, uint64_t now);

/* Leaves them for moments when the bus is idle. What the last such call left now goes first. */
void vt_dram_defer(struct vt_dram *dram, uint64_t now);

/* Returns the cycle, from @now on, at which nothing is left. */
uint64_t vt_dram_drain(struct vt_dram *dram, uint64_t now);

/* Adds the job's traffic to @counters. */
void vt_dram_report(const struct vt_dram *dram, uint64_t *counters);

#endif /* VT_MODEL_DRAM_H */
