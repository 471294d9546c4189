// SPDX-License-Identifier: MIT
#include "gpu/model/dram.h"

#include "gpu/util.h"

static uint64_t take_bus_time(struct vt_dram *dram)
{
	uint64_t time = 0;

	for (size_t i = 0; i < ARRAY_SIZE(dram->unscheduled); i++) {
		time += dram->unscheduled[i].bytes +
			dram->unscheduled[i].transactions * dram->settings->dram_overhead;
		dram->unscheduled[i] = (struct vt_traffic){};
	}
	return time;
}

static void idle_until(struct vt_dram *dram, uint64_t now)
{
	uint64_t time = now * dram->settings->dram_bandwidth;

	if (time > dram->free) {
		dram->backlog -= MIN(dram->backlog, time - dram->free);
		dram->free = time;
	}
}

uint64_t vt_dram_wait(struct vt_dram *dram, uint64_t now)
{
	uint32_t latency = dram->unscheduled[VT_READ].transactions ? dram->settings->dram_latency :
								     0;
	uint64_t time = take_bus_time(dram);

	if (!time)
		return now;
	idle_until(dram, now);
	dram->free += time;
	return DIV_ROUND_UP(dram->free, dram->settings->dram_bandwidth) + latency;
}

void vt_dram_defer(struct vt_dram *dram, uint64_t now)
{
	idle_until(dram, now);
	dram->free += dram->backlog;
	dram->backlog = take_bus_time(dram);
}

uint64_t vt_dram_drain(struct vt_dram *dram, uint64_t now)
{
	vt_dram_defer(dram, now);
	return DIV_ROUND_UP(dram->free, dram->settings->dram_bandwidth);
}

#define PURPOSE_COUNTERS(NAME, name) \
	{ VTILE_COUNTER_dram_##name##_transactions, VTILE_COUNTER_dram_##name##_bytes },

void vt_dram_report(const struct vt_dram *dram, uint64_t *counters)
{
	static const struct {
		enum vtile_counter transactions, bytes;
	} slots[] = { VT_PURPOSES(PURPOSE_COUNTERS) };

	for (size_t purpose = 0; purpose < VT_PURPOSE_COUNT; purpose++) {
		struct vt_traffic read = dram->traffic[VT_READ][purpose];
		struct vt_traffic written = dram->traffic[VT_WRITE][purpose];

		counters[slots[purpose].transactions] += read.transactions + written.transactions;
		counters[slots[purpose].bytes] += read.bytes + written.bytes;
		counters[VTILE_COUNTER_dram_reads] += read.transactions;
		counters[VTILE_COUNTER_dram_read_bytes] += read.bytes;
		counters[VTILE_COUNTER_dram_writes] += written.transactions;
		counters[VTILE_COUNTER_dram_write_bytes] += written.bytes;
	}
}
