/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* The accounts of finished jobs, and their text. Callers do the locking. */
#ifndef VTILE_LEDGER_H
#define VTILE_LEDGER_H

#include <drm/vtile_faults.h>

#include "vtile_tiling.h"

/**
 * struct vtile_outcome - What the driver knows of a job, besides the device's counters.
 * @flags: Its DRM_VTILE_SUBMIT_* flags.
 * @rebind: What its targets did to the tile size.
 * @fault: Why it failed.
 * @fault_address: Where.
 */
struct vtile_outcome {
	__u32 flags;
	enum vtile_rebind rebind;
	enum vtile_fault fault;
	__u32 fault_address;
};

/**
 * struct vtile_ledger - A context's accounts.
 * @slots: The length of an array of counters.
 * @submitted: The number of its last job.
 * @finished: The number of its last finished job. Jobs finish in order.
 * @failed_job: The number of its last failed job, or zero.
 * @failure: How that job failed.
 * @values: The sums, then the arrays of the last DRM_VTILE_JOB_HISTORY jobs.
 */
struct vtile_ledger {
	__u32 slots;
	__u64 submitted;
	__u64 finished;
	__u64 failed_job;
	struct vtile_outcome failure;
	__u64 values[];
};

size_t vtile_ledger_size(__u32 slots);
void vtile_ledger_record(struct vtile_ledger *ledger, const struct vtile_outcome *outcome,
			 const __u64 *counters, __u64 *device_totals);
int vtile_ledger_find(const struct vtile_ledger *ledger, __u64 job, const __u64 **values);
void vtile_ledger_query(const struct vtile_ledger *ledger, struct drm_vtile_ctx_query *query);

int vtile_fault_errno(enum vtile_fault fault);

/* @emit is given one "name value\n" line at a time. */
void vtile_print_counters(const __u64 *values, __u32 slots, bool model,
			  void (*emit)(void *out, const char *line), void *out);
void vtile_print_tiling(const __u64 *values, void (*emit)(void *out, const char *line), void *out);

#endif /* VTILE_LEDGER_H */
