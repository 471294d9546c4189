// SPDX-License-Identifier: MIT
/* The job thread, which takes jobs from the ring to the engine, and the ways to stop it. */

#include <stdlib.h>

#include "gpu/frontend/state.h"
#include "gpu/util.h"

#define MAX_SHADOW_SIZE (1u << 30)

_Static_assert(sizeof(struct vtile_ring_entry) == 64, "the ring's layout is fixed");
_Static_assert(sizeof(struct vtile_result) == 32, "the result's layout is fixed");

static void drop_context(struct vt_frontend *frontend, uint32_t id)
{
	if (frontend->contexts[id])
		vt_context_destroy(frontend->contexts[id]);
	frontend->contexts[id] = NULL;
}

static void drop_all_contexts(struct vt_frontend *frontend)
{
	for (uint32_t id = 0; id < VTILE_MAX_CONTEXTS; id++)
		drop_context(frontend, id);
}

static struct vt_context *get_context(struct vt_frontend *frontend,
				      const struct vtile_ring_entry *entry)
{
	if (entry->flags & VTILE_JOB_NEW_CONTEXT)
		drop_context(frontend, entry->context);
	if (!frontend->contexts[entry->context])
		frontend->contexts[entry->context] = vt_context_create(frontend->engine);
	return frontend->contexts[entry->context];
}

/* Returns what is wrong with the fields that the engine does not check, or NULL. */
static const char *check_entry(const struct vtile_ring_entry *entry)
{
	if (entry->flags & ~VTILE_JOB_NEW_CONTEXT || entry->reserved0 || entry->reserved1)
		return "a reserved bit of the ring entry is set";
	if (entry->context >= VTILE_MAX_CONTEXTS)
		return "no such context";
	if (entry->space >= VTILE_MAX_SPACES)
		return "no such address space";
	if (entry->page_directory % VTILE_PAGE_SIZE)
		return "the page directory is not aligned to a page";
	return NULL;
}

/* Called without the lock. Returns whether the MMU has a job to end. */
static bool execute(struct vt_frontend *frontend, const struct vtile_ring_entry *entry,
		    struct vt_job_result *result)
{
	const struct vt_job job = {
		.commands = entry->commands,
		.commands_size = entry->commands_size,
		.cache_tile_width = entry->cache_tile_width,
		.cache_tile_height = entry->cache_tile_height,
	};
	const char *problem = check_entry(entry);
	struct vt_memory *memory = NULL;
	struct vt_context *context;

	if (problem) {
		*result = (struct vt_job_result){ .fault = VTILE_FAULT_JOB, .cause = problem };
		return false;
	}
	context = get_context(frontend, entry);
	if (context)
		memory = vt_mmu_begin_job(frontend->mmu, entry->space, entry->page_directory);
	if (!memory) {
		*result = (struct vt_job_result){
			.fault = VTILE_FAULT_MEMORY,
			.cause = "no host memory for the context or the address space",
		};
		return false;
	}
	vt_engine_run(frontend->engine, context, memory, &job, result);
	return true;
}

static enum vtile_halt fetch(struct vt_frontend *frontend, struct vtile_ring_entry *entry)
{
	const struct vt_registers *regs = &frontend->regs;
	uint64_t base = (uint64_t)regs->ring_base_hi << 32 | regs->ring_base_lo;
	uint32_t entries = regs->ring_entries;

	if (!entries || entries > VTILE_MAX_RING_ENTRIES || !powerof2(entries) ||
	    base % sizeof(*entry))
		return VTILE_HALT_RING_SETUP;
	if (regs->ring_tail - regs->ring_head > entries)
		return VTILE_HALT_RING_OVERRUN;
	if (!vt_bus_read(frontend->bus, base + regs->ring_head % entries * sizeof(*entry), entry,
			 sizeof(*entry)))
		return VTILE_HALT_RING_READ;
	return entry->result % sizeof(uint64_t) ? VTILE_HALT_RESULT_WRITE : VTILE_HALT_NONE;
}

static bool write_result(struct vt_frontend *frontend, const struct vtile_ring_entry *entry,
			 const struct vt_job_result *result)
{
	const struct vtile_result record = { .fault = result->fault,
					     .fault_address = result->fault_address };
	const size_t after_fence = offsetof(struct vtile_result, fault);
	size_t slots =
		VTILE_COUNTER_SLOTS(frontend->settings->gpcs * frontend->settings->sms_per_gpc);

	return vt_bus_write(frontend->bus, entry->result + sizeof(record), result->counters,
			    slots * sizeof(*result->counters)) &&
	       vt_bus_write(frontend->bus, entry->result + after_fence,
			    (const uint8_t *)&record + after_fence, sizeof(record) - after_fence) &&
	       vt_bus_store(frontend->bus, entry->result, entry->fence);
}

static void halt(struct vt_frontend *frontend, enum vtile_halt cause)
{
	frontend->regs.halt = cause;
	frontend->regs.interrupts |= 1u << VTILE_VECTOR_HALT;
}

static void complete(struct vt_frontend *frontend, const struct vtile_ring_entry *entry,
		     struct vt_job_result *result)
{
	if (frontend->job.invalidated) {
		*result = (struct vt_job_result){
			.fault = VTILE_FAULT_PAGE_READ,
			.fault_address = frontend->job.invalidated_address,
			.cause = "a page was invalidated while the job used it",
		};
	} else if (frontend->job.cancelled) {
		/* Even if the engine finished, shadows may not have been written back. */
		*result = (struct vt_job_result){
			.fault = VTILE_FAULT_CANCELLED,
			.cause = "bus mastering was turned off",
		};
	}
	frontend->bus->job_finished(frontend->bus, entry, result);

	if (!write_result(frontend, entry, result)) {
		halt(frontend, VTILE_HALT_RESULT_WRITE);
		return;
	}
	frontend->regs.ring_head++;
	frontend->regs.interrupts |= 1u << VTILE_VECTOR_JOB;
}

static void set_cancel(struct vt_frontend *frontend, bool cancel)
{
	if (frontend->job.cancelled == cancel)
		return;
	frontend->job.cancelled = cancel;
	vt_mmu_set_cancel(frontend->mmu, cancel);
	vt_engine_set_cancel(frontend->engine, cancel);
}

/* Drops the lock while it works. */
static void run_job(struct vt_frontend *frontend, const struct vtile_ring_entry *entry)
{
	struct vt_job_result result;
	bool began;

	frontend->job.busy = true;
	pthread_mutex_unlock(&frontend->lock);
	began = execute(frontend, entry, &result);
	pthread_mutex_lock(&frontend->lock);

	while (frontend->paused && !frontend->job.cancelled)
		pthread_cond_wait(&frontend->work, &frontend->lock);
	if (began) {
		frontend->job.writing_back = true;
		pthread_mutex_unlock(&frontend->lock);
		vt_mmu_end_job(frontend->mmu);
		pthread_mutex_lock(&frontend->lock);
	}
	if (!frontend->job.discarded)
		complete(frontend, entry, &result);

	set_cancel(frontend, false);
	frontend->job = (struct vt_activity){};
	frontend->jobs_ended++;
	pthread_cond_broadcast(&frontend->job_ended);
}

static void serve_ring(struct vt_frontend *frontend)
{
	struct vtile_ring_entry entry;
	enum vtile_halt cause = fetch(frontend, &entry);

	if (cause)
		halt(frontend, cause);
	else
		run_job(frontend, &entry);

	/* The thread that this wakes takes the lock at once. */
	pthread_mutex_unlock(&frontend->lock);
	frontend->bus->notify(frontend->bus);
	pthread_mutex_lock(&frontend->lock);
}

static void flush(struct vt_frontend *frontend)
{
	bool contexts = frontend->flush_contexts;

	frontend->flush_mmu = false;
	frontend->flush_contexts = false;
	pthread_mutex_unlock(&frontend->lock);
	vt_mmu_flush(frontend->mmu);
	if (contexts)
		drop_all_contexts(frontend);
	pthread_mutex_lock(&frontend->lock);
}

void vt_frontend_serve(struct vt_frontend *frontend)
{
	const struct vt_registers *regs = &frontend->regs;

	pthread_mutex_lock(&frontend->lock);
	while (frontend->flush_mmu || !frontend->stopping) {
		if (frontend->flush_mmu)
			flush(frontend);
		else if (regs->ring_head != regs->ring_tail && !regs->halt && !frontend->paused)
			serve_ring(frontend);
		else
			pthread_cond_wait(&frontend->work, &frontend->lock);
	}
	pthread_mutex_unlock(&frontend->lock);
}

void vt_frontend_cancel_job(struct vt_frontend *frontend)
{
	set_cancel(frontend, frontend->job.busy);
	pthread_cond_signal(&frontend->work);
}

void vt_frontend_start_reset(struct vt_frontend *frontend)
{
	frontend->regs = (struct vt_registers){};
	frontend->job.discarded = frontend->job.busy;
	frontend->flush_mmu = true;
	vt_frontend_cancel_job(frontend);
}

static void start_full_reset(struct vt_frontend *frontend)
{
	frontend->tlb_first_page = 0;
	frontend->tlb_pages = 0;
	frontend->flush_contexts = true;
	vt_frontend_start_reset(frontend);
}

static void wait_for_job(struct vt_frontend *frontend)
{
	uint64_t target = frontend->jobs_ended + frontend->job.busy;

	while (frontend->jobs_ended < target)
		pthread_cond_wait(&frontend->job_ended, &frontend->lock);
}

void vt_frontend_reset(struct vt_frontend *frontend)
{
	pthread_mutex_lock(&frontend->lock);
	start_full_reset(frontend);
	wait_for_job(frontend);
	pthread_mutex_unlock(&frontend->lock);
}

void vt_frontend_abort_dma(struct vt_frontend *frontend)
{
	pthread_mutex_lock(&frontend->lock);
	frontend->flush_mmu = true;
	vt_frontend_cancel_job(frontend);
	wait_for_job(frontend);
	pthread_mutex_unlock(&frontend->lock);
}

void vt_frontend_memory_changed(struct vt_frontend *frontend)
{
	pthread_mutex_lock(&frontend->lock);
	frontend->flush_mmu = true;
	pthread_cond_signal(&frontend->work);
	pthread_mutex_unlock(&frontend->lock);
}

void vt_frontend_set_pause(struct vt_frontend *frontend, bool pause)
{
	pthread_mutex_lock(&frontend->lock);
	frontend->paused = pause;
	pthread_cond_signal(&frontend->work);
	/* A cancelled job runs on through a pause, to its end. */
	if (pause && (frontend->job.writing_back || frontend->job.cancelled))
		wait_for_job(frontend);
	pthread_mutex_unlock(&frontend->lock);
	vt_engine_set_pause(frontend->engine, pause);
}

unsigned int vt_frontend_take_interrupts(struct vt_frontend *frontend)
{
	unsigned int vectors;

	pthread_mutex_lock(&frontend->lock);
	vectors = frontend->regs.interrupts;
	frontend->regs.interrupts = 0;
	pthread_mutex_unlock(&frontend->lock);
	return vectors;
}

void vt_frontend_stop(struct vt_frontend *frontend)
{
	pthread_mutex_lock(&frontend->lock);
	frontend->stopping = true;
	start_full_reset(frontend);
	pthread_mutex_unlock(&frontend->lock);
}

struct vt_frontend *vt_frontend_create(struct vt_bus *bus, struct vt_engine *engine,
				       const struct vt_settings *settings)
{
	const struct vt_mmu_limits limits = { settings->mappings,
					      MAX_SHADOW_SIZE / VTILE_PAGE_SIZE };
	struct vt_frontend *frontend = calloc(1, sizeof(*frontend));

	if (!frontend)
		return NULL;
	frontend->mmu = vt_mmu_create(bus, limits);
	if (!frontend->mmu) {
		free(frontend);
		return NULL;
	}
	frontend->bus = bus;
	frontend->engine = engine;
	frontend->settings = settings;
	pthread_mutex_init(&frontend->lock, NULL);
	pthread_cond_init(&frontend->work, NULL);
	pthread_cond_init(&frontend->job_ended, NULL);
	return frontend;
}

void vt_frontend_destroy(struct vt_frontend *frontend)
{
	vt_mmu_destroy(frontend->mmu);
	pthread_cond_destroy(&frontend->job_ended);
	pthread_cond_destroy(&frontend->work);
	pthread_mutex_destroy(&frontend->lock);
	free(frontend);
}
