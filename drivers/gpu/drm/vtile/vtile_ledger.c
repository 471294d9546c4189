// SPDX-License-Identifier: GPL-2.0 OR MIT

#include "vtile_ledger.h"

#define LINE_SIZE 96

/* The bytes in a ledger. Zero them and set its slots to make an empty one. */
size_t vtile_ledger_size(__u32 slots)
{
	return sizeof(struct vtile_ledger) + sizeof(__u64) * slots * (1 + DRM_VTILE_JOB_HISTORY);
}

static size_t history_offset(const struct vtile_ledger *ledger, __u64 job)
{
	return (1 + job % DRM_VTILE_JOB_HISTORY) * ledger->slots;
}

/**
 * vtile_ledger_record() - Account for a context's next job, before its fence signals.
 * @ledger: The context's.
 * @outcome: How the job ended.
 * @counters: The device's counters for the job, or NULL if it gave none.
 * @device_totals: The sums over all contexts.
 */
void vtile_ledger_record(struct vtile_ledger *ledger, const struct vtile_outcome *outcome,
			 const __u64 *counters, __u64 *device_totals)
{
	__u64 *job = &ledger->values[history_offset(ledger, ++ledger->finished)];

	if (counters)
		memcpy(job, counters, ledger->slots * sizeof(*job));
	else
		memset(job, 0, ledger->slots * sizeof(*job));

	job[VTILE_COUNTER_jobs] = 1;
	job[VTILE_COUNTER_jobs_failed] = outcome->fault != VTILE_FAULT_NONE;
	job[VTILE_COUNTER_frames] = !!(outcome->flags & DRM_VTILE_SUBMIT_END_OF_FRAME);
	job[VTILE_COUNTER_resizes] = outcome->rebind == VTILE_REBIND_RESIZED;
	job[VTILE_COUNTER_resizes_skipped] = outcome->rebind == VTILE_REBIND_KEPT;

	for (__u32 slot = 0; slot < ledger->slots; slot++) {
		ledger->values[slot] += job[slot];
		device_totals[slot] += job[slot];
	}

	if (outcome->fault != VTILE_FAULT_NONE) {
		ledger->failed_job = ledger->finished;
		ledger->failure = *outcome;
	}
}

/* Finds the counters that DRM_IOCTL_VTILE_GET_COUNTERS returns for @job, or its error. */
int vtile_ledger_find(const struct vtile_ledger *ledger, __u64 job, const __u64 **values)
{
	if (job > ledger->submitted)
		return -ENOENT;
	if (job > ledger->finished)
		return -EBUSY;
	if (job && ledger->finished - job >= DRM_VTILE_JOB_HISTORY)
		return -ENOENT;

	*values = &ledger->values[job ? history_offset(ledger, job) : 0];
	return 0;
}

/* Fills in all but the resets. */
void vtile_ledger_query(const struct vtile_ledger *ledger, struct drm_vtile_ctx_query *query)
{
	query->failed_job = ledger->failed_job;
	query->fault = ledger->failure.fault;
	query->fault_address = ledger->failure.fault_address;
}

/* The error that a job's fence carries. */
int vtile_fault_errno(enum vtile_fault fault)
{
	switch (fault) {
	case VTILE_FAULT_NONE:
		return 0;
	case VTILE_FAULT_PAGE_READ:
	case VTILE_FAULT_PAGE_WRITE:
		return -EFAULT;
	case VTILE_FAULT_LOOP_LIMIT:
		return -ELOOP;
	case VTILE_FAULT_MEMORY:
		return -ENOMEM;
	case VTILE_FAULT_CANCELLED:
		return -ECANCELED;
	default:
		return -EINVAL;
	}
}

void vtile_print_counters(const __u64 *values, __u32 slots, bool model,
			  void (*emit)(void *out, const char *line), void *out)
{
	struct vtile_counter_info info;
	char line[LINE_SIZE];

	for (__u32 slot = 0; slot < slots; slot++) {
		if (!vtile_counter_info(slot, model, &info))
			continue;
		if (info.group)
			snprintf(line, sizeof(line), "%s%u.%s %llu\n", info.group, info.index,
				 info.name, values[slot]);
		else
			snprintf(line, sizeof(line), "%s %llu\n", info.name, values[slot]);
		emit(out, line);
	}
}

void vtile_print_tiling(const __u64 *values, void (*emit)(void *out, const char *line), void *out)
{
#define FIELD_NAME(name, ...) #name,
	static const char *const names[] = { VTILE_TILING_FIELDS(FIELD_NAME) };
	char line[LINE_SIZE];

	for (__u32 field = 0; field < VTILE_TILING_COUNT; field++) {
		snprintf(line, sizeof(line), "%s %llu\n", names[field], values[field]);
		emit(out, line);
	}
}
