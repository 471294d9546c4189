// SPDX-License-Identifier: MIT
/*
 * Only the job thread changes a window. An invalidation merely marks pages as stale:
 * the running job may not start to use them, and they are dropped before the next one.
 * So the guest's register write never waits for a system call, and nothing is
 * unmapped under a job.
 */

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "gpu/frontend/mmu.h"
#include "gpu/frontend/window.h"
#include "gpu/util.h"

struct space {
	uint32_t id;
	uint64_t directory;
	uint64_t last_job;
	struct vt_window *window;
	/* The host refused a mapping, so the window must not serve another job. */
	bool broken;
	struct vt_page_set stale;
};

struct vt_mmu {
	struct vt_memory memory;
	struct vt_bus *bus;
	struct vt_mmu_limits limits;
	atomic_bool cancel;
	atomic_uint progress;

	/* Covers @claimed, each space's stale pages, and changes to @spaces and @current. */
	pthread_mutex_t lock;
	struct space *spaces[VT_MMU_CACHED_SPACES];
	struct space *current;
	/* Pages whose entries the running job may have read. */
	struct vt_page_set claimed;

	/* The rest belongs to the job thread. */
	uint64_t jobs;
	uint32_t job_shadow_pages;
	struct vt_page_set acquired;
	struct vt_page_set written;
	struct vt_page_set dropping;
};

/* The first of @pages that share a page table. Long operations go table by table. */
static struct vt_pages first_table(struct vt_pages pages)
{
	pages.end = MIN(pages.end, ALIGN_UP(pages.first + 1, VTILE_TABLE_ENTRIES));
	return pages;
}

static bool keep_going(struct vt_mmu *mmu)
{
	mmu->progress++;
	return !mmu->cancel;
}

static struct space **find_space(struct vt_mmu *mmu, uint32_t id)
{
	for (size_t i = 0; i < ARRAY_SIZE(mmu->spaces); i++) {
		if (mmu->spaces[i] && mmu->spaces[i]->id == id)
			return &mmu->spaces[i];
	}
	return NULL;
}

static void evict(struct vt_mmu *mmu, struct space **slot)
{
	struct space *space = *slot;

	pthread_mutex_lock(&mmu->lock);
	*slot = NULL;
	pthread_mutex_unlock(&mmu->lock);
	vt_window_destroy(space->window);
	free(space);
}

/* Frees the slot of the idle space that ran longest ago, if there is one. */
static struct space **evict_oldest(struct vt_mmu *mmu)
{
	struct space **oldest = NULL;

	for (size_t i = 0; i < ARRAY_SIZE(mmu->spaces); i++) {
		struct space *space = mmu->spaces[i];

		if (space && space != mmu->current &&
		    (!oldest || space->last_job < (*oldest)->last_job))
			oldest = &mmu->spaces[i];
	}
	if (oldest)
		evict(mmu, oldest);
	return oldest;
}

static bool make_room_for_mapping(struct vt_mmu *mmu)
{
	while (!vt_window_has_room(mmu->limits.mappings)) {
		if (!evict_oldest(mmu))
			return false;
	}
	return true;
}

/*
 * Puts @pages, which follow each other from the one in @entry, into the window. Returns the
 * first that is still missing.
 */
static uint32_t place_run(struct vt_mmu *mmu, struct vt_pages pages, uint64_t entry)
{
	uint64_t address = entry & VTILE_PTE_ADDRESS_MASK;
	bool writable = entry & VTILE_PTE_WRITE;
	struct space *space = mmu->current;
	struct vt_ram ram;

	if (!(entry & VTILE_PTE_VALID) ||
	    !mmu->bus->translate(mmu->bus, address, vt_page_bytes(vt_pages_count(pages)), writable,
				 &ram) ||
	    ram.size < VTILE_PAGE_SIZE)
		return pages.first;
	pages.end = pages.first + ram.size / VTILE_PAGE_SIZE;

	if (ram.fd < 0 || ram.offset % VTILE_PAGE_SIZE || !make_room_for_mapping(mmu)) {
		vt_window_shadow(space->window, pages, &ram, writable);
	} else if (!vt_window_map(space->window, pages, &ram, writable)) {
		space->broken = true;
		return pages.first;
	}
	return pages.end;
}

/* Reads the entries of @pages, which share a table, once, and without their ignored bits. */
static bool read_entries(struct vt_mmu *mmu, struct vt_pages pages, uint64_t *entries)
{
	uint64_t table;
	struct vt_ram ram;

	if (!vt_bus_load(mmu->bus,
			 mmu->current->directory +
				 pages.first / VTILE_TABLE_ENTRIES * sizeof(table),
			 &table) ||
	    !(table & VTILE_PTE_VALID) ||
	    !mmu->bus->translate(mmu->bus, table & VTILE_PTE_ADDRESS_MASK, VTILE_PAGE_SIZE, false,
				 &ram) ||
	    ram.size < VTILE_PAGE_SIZE || (uintptr_t)ram.host % sizeof(*entries))
		return false;

	for (uint32_t page = pages.first; page < pages.end; page++) {
		const uint64_t *entry = (uint64_t *)ram.host + page % VTILE_TABLE_ENTRIES;

		*entries++ = __atomic_load_n(entry, __ATOMIC_ACQUIRE) &
			     (VTILE_PTE_ADDRESS_MASK | VTILE_PTE_WRITE | VTILE_PTE_VALID);
	}
	return true;
}

/* Puts @pages, which share a table, into the window. Returns the first that it could not. */
static uint32_t walk(struct vt_mmu *mmu, struct vt_pages pages)
{
	uint64_t entries[VTILE_TABLE_ENTRIES];
	uint32_t page = pages.first;

	if (!read_entries(mmu, pages, entries))
		return page;
	while (page < pages.end) {
		const uint64_t *entry = &entries[page - pages.first];
		uint32_t count = 1, next;

		while (page + count < pages.end && entry[count] == *entry + vt_page_bytes(count))
			count++;
		next = place_run(mmu, (struct vt_pages){ page, page + count }, *entry);
		if (next == page)
			break;
		page = next;
	}
	return page;
}

/* Returns the first of @pages that the job may not use, or @pages.end. */
static uint32_t resolve(struct vt_mmu *mmu, struct vt_pages pages, bool write)
{
	struct vt_window *window = mmu->current->window;

	/* From here on, invalidating one of the pages stops the job. */
	pthread_mutex_lock(&mmu->lock);
	pages.end = vt_page_set_first_in(&mmu->current->stale, pages);
	vt_page_set_add(&mmu->claimed, pages);
	pthread_mutex_unlock(&mmu->lock);

	for_each_run_out(run, &window->valid, pages) {
		if (walk(mmu, run) < run.end)
			break;
	}
	return vt_page_set_first_out(write ? &window->writable : &window->valid, pages);
}

static bool load_shadows(struct vt_mmu *mmu, struct vt_pages pages)
{
	struct vt_window *window = mmu->current->window;

	for_each_run_in(run, &window->shadowed, pages)
		mmu->job_shadow_pages += vt_pages_count(run);
	if (mmu->job_shadow_pages > mmu->limits.shadow_pages)
		return false;
	vt_window_copy_in(window, pages);
	return true;
}

static enum vtile_fault acquire_table(struct vt_mmu *mmu, struct vt_pages pages, bool write,
				      uint32_t *fault_page)
{
	*fault_page = pages.first;
	if (!keep_going(mmu))
		return VTILE_FAULT_CANCELLED;

	*fault_page = resolve(mmu, pages, write);
	if (mmu->current->broken)
		return VTILE_FAULT_MEMORY;
	if (*fault_page < pages.end)
		return write ? VTILE_FAULT_PAGE_WRITE : VTILE_FAULT_PAGE_READ;

	for_each_run_out(run, &mmu->acquired, pages) {
		*fault_page = run.first;
		if (!load_shadows(mmu, run))
			return VTILE_FAULT_MEMORY;
		vt_page_set_add(&mmu->acquired, run);
	}
	if (write) {
		for_each_run_out(run, &mmu->written, pages)
			vt_window_snapshot(mmu->current->window, run);
		vt_page_set_add(&mmu->written, pages);
	}
	return VTILE_FAULT_NONE;
}

static enum vtile_fault acquire(struct vt_memory *memory, uint32_t address, uint64_t size,
				bool write, uint32_t *fault_address)
{
	struct vt_mmu *mmu = container_of(memory, struct vt_mmu, memory);
	const struct vt_page_set *held = write ? &mmu->written : &mmu->acquired;
	struct vt_pages pages = { address / VTILE_PAGE_SIZE,
				  DIV_ROUND_UP(address + size, VTILE_PAGE_SIZE) };

	while ((pages.first = vt_page_set_first_out(held, pages)) < pages.end) {
		uint32_t fault_page;
		enum vtile_fault fault = acquire_table(mmu, first_table(pages), write, &fault_page);

		if (fault) {
			*fault_address = vt_page_bytes(fault_page);
			return fault;
		}
	}
	return VTILE_FAULT_NONE;
}

/* Fails if it is the whole window that has to go. */
static bool drop_stale_pages(struct vt_mmu *mmu, struct space *space)
{
	struct vt_window *window = space->window;

	vt_page_set_clear(&mmu->dropping);
	pthread_mutex_lock(&mmu->lock);
	for_each_run_in(run, &space->stale, VT_ALL_PAGES)
		vt_page_set_add(&mmu->dropping, run);
	vt_page_set_clear(&space->stale);
	pthread_mutex_unlock(&mmu->lock);

	for_each_run_in(stale, &mmu->dropping, VT_ALL_PAGES) {
		for_each_run_in(run, &window->valid, stale) {
			uint32_t seams = window->seams.count;

			if (!vt_window_drop(window, run))
				return false;
			/* A hole in the middle of a mapping makes more of them. */
			if (window->seams.count > seams &&
			    !vt_window_has_room(mmu->limits.mappings))
				return false;
		}
	}
	return true;
}

static uint32_t count_shadow_pages(const struct vt_mmu *mmu)
{
	uint32_t count = 0;

	for (size_t i = 0; i < ARRAY_SIZE(mmu->spaces); i++)
		count += mmu->spaces[i] ? mmu->spaces[i]->window->shadowed.count : 0;
	return count;
}

static struct space **free_slot(struct vt_mmu *mmu)
{
	for (size_t i = 0; i < ARRAY_SIZE(mmu->spaces); i++) {
		if (!mmu->spaces[i])
			return &mmu->spaces[i];
	}
	return evict_oldest(mmu);
}

static struct space *add_space(struct vt_mmu *mmu, uint32_t id, uint64_t directory)
{
	struct space **slot = free_slot(mmu);
	struct space *space = calloc(1, sizeof(*space));

	if (!space)
		return NULL;
	space->id = id;
	space->directory = directory;
	space->window = vt_window_create();
	if (!space->window) {
		free(space);
		return NULL;
	}
	pthread_mutex_lock(&mmu->lock);
	*slot = space;
	pthread_mutex_unlock(&mmu->lock);
	return space;
}

static struct space *get_space(struct vt_mmu *mmu, uint32_t id, uint64_t directory)
{
	struct space **slot = find_space(mmu, id);

	if (slot) {
		struct space *space = *slot;

		if (space->directory == directory && !space->broken && drop_stale_pages(mmu, space))
			return space;
		evict(mmu, slot);
	}
	return add_space(mmu, id, directory);
}

static void set_current(struct vt_mmu *mmu, struct space *space)
{
	pthread_mutex_lock(&mmu->lock);
	mmu->current = space;
	vt_page_set_clear(&mmu->claimed);
	pthread_mutex_unlock(&mmu->lock);
}

struct vt_memory *vt_mmu_begin_job(struct vt_mmu *mmu, uint32_t id, uint64_t directory)
{
	struct space *space;

	while (count_shadow_pages(mmu) > mmu->limits.shadow_pages)
		evict_oldest(mmu);
	space = get_space(mmu, id, directory);
	if (!space)
		return NULL;
	space->last_job = ++mmu->jobs;
	set_current(mmu, space);
	mmu->job_shadow_pages = 0;
	mmu->memory.base = space->window->base;
	return &mmu->memory;
}

static void write_back(struct vt_mmu *mmu, struct vt_pages pages)
{
	struct vt_window *window = mmu->current->window;

	for (struct vt_pages part; pages.first < pages.end; pages.first = part.end) {
		part = first_table(pages);
		if (keep_going(mmu))
			vt_window_copy_out(window, part);
		vt_window_report_written(window, part, mmu->bus);
	}
}

void vt_mmu_end_job(struct vt_mmu *mmu)
{
	for_each_run_in(run, &mmu->written, VT_ALL_PAGES)
		write_back(mmu, run);
	vt_page_set_clear(&mmu->written);
	vt_page_set_clear(&mmu->acquired);
	set_current(mmu, NULL);
}

void vt_mmu_flush(struct vt_mmu *mmu)
{
	while (evict_oldest(mmu))
		;
	mmu->bus->release(mmu->bus);
}

bool vt_mmu_invalidate(struct vt_mmu *mmu, uint32_t space, struct vt_pages pages,
		       uint32_t *conflict)
{
	uint32_t page = pages.end;
	struct space **slot;

	pthread_mutex_lock(&mmu->lock);
	slot = find_space(mmu, space);
	if (slot) {
		vt_page_set_add(&(*slot)->stale, pages);
		if (*slot == mmu->current)
			page = vt_page_set_first_in(&mmu->claimed, pages);
	}
	pthread_mutex_unlock(&mmu->lock);
	*conflict = vt_page_bytes(page);
	return page < pages.end;
}

void vt_mmu_set_cancel(struct vt_mmu *mmu, bool cancel)
{
	mmu->cancel = cancel;
}

uint32_t vt_mmu_progress(const struct vt_mmu *mmu)
{
	return mmu->progress;
}

struct vt_mmu *vt_mmu_create(struct vt_bus *bus, struct vt_mmu_limits limits)
{
	struct vt_mmu *mmu = calloc(1, sizeof(*mmu));

	if (!mmu)
		return NULL;
	mmu->memory.acquire = acquire;
	mmu->bus = bus;
	mmu->limits = limits;
	pthread_mutex_init(&mmu->lock, NULL);
	return mmu;
}

void vt_mmu_destroy(struct vt_mmu *mmu)
{
	pthread_mutex_destroy(&mmu->lock);
	free(mmu);
}
