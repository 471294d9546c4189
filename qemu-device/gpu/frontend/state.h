/* SPDX-License-Identifier: MIT */
#ifndef VT_FRONTEND_STATE_H
#define VT_FRONTEND_STATE_H

/* What the registers and the job thread share. */

#include <pthread.h>

#include "gpu/frontend/frontend.h"
#include "gpu/frontend/mmu.h"

/* What every reset sets to zero. */
struct vt_registers {
	uint32_t ring_base_lo;
	uint32_t ring_base_hi;
	uint32_t ring_entries;
	uint32_t ring_head;
	uint32_t ring_tail;
	enum vtile_halt halt;
	unsigned int interrupts;
};

/* The running job; zero when there is none. */
struct vt_activity {
	bool busy;
	/* It is past the engine, so pausing the engine does not hold it. */
	bool writing_back;
	bool cancelled;
	/* It predates a reset, and gets no result. */
	bool discarded;
	/* It uses the page at @invalidated_address, which has been invalidated. */
	bool invalidated;
	uint32_t invalidated_address;
};

struct vt_frontend {
	struct vt_bus *bus;
	struct vt_engine *engine;
	const struct vt_settings *settings;
	struct vt_mmu *mmu;

	/* Belongs to the job thread. */
	struct vt_context *contexts[VTILE_MAX_CONTEXTS];

	/*
	 * Covers the rest, and is never held across a job. Entries are fetched and results
	 * written under it, so that neither can straddle a reset or a pause.
	 */
	pthread_mutex_t lock;
	pthread_cond_t work;
	pthread_cond_t job_ended;
	struct vt_registers regs;
	/* Only a PCI reset clears these two. */
	uint32_t tlb_first_page;
	uint32_t tlb_pages;
	struct vt_activity job;
	/* Counts the jobs that have ended, so that a waiter can tell one from the next. */
	uint64_t jobs_ended;
	bool paused;
	bool stopping;
	bool flush_mmu;
	bool flush_contexts;
};

/* Call these with the lock held. */
void vt_frontend_cancel_job(struct vt_frontend *frontend);
void vt_frontend_start_reset(struct vt_frontend *frontend);

#endif /* VT_FRONTEND_STATE_H */
