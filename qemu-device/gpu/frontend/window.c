// SPDX-License-Identifier: MIT

#include <emmintrin.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "gpu/frontend/window.h"
#include "gpu/memory.h"

/* The reservation holds a guard, the window, a guard, and the shadows' snapshots. */
#define GUARD_SIZE (2ull << 20)
#define SNAPSHOT_OFFSET (VT_WINDOW_SIZE + GUARD_SIZE)
#define RESERVED_SIZE (2 * SNAPSHOT_OFFSET)

#define PRIVATE_MEMORY (MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE)

/* The host limits the mappings of a process, so all devices count together. */
static atomic_uint process_seams;

static uint8_t *page_address(const struct vt_window *window, uint32_t page)
{
	return window->base + vt_page_bytes(page);
}

/* Zeroed memory that costs nothing until it is touched, and then only page by page. */
static bool map_blank(uint8_t *address, uint64_t size)
{
	if (mmap(address, size, PROT_READ | PROT_WRITE, PRIVATE_MEMORY | MAP_FIXED, -1, 0) ==
	    MAP_FAILED)
		return false;
	madvise(address, size, MADV_NOHUGEPAGE);
	return true;
}

struct vt_window *vt_window_create(void)
{
	struct vt_window *window = calloc(1, sizeof(*window));
	uint8_t *reserved;

	if (!window)
		return NULL;
	reserved = mmap(NULL, RESERVED_SIZE, PROT_NONE, PRIVATE_MEMORY, -1, 0);
	if (reserved == MAP_FAILED) {
		free(window);
		return NULL;
	}
	window->base = reserved + GUARD_SIZE;
	if (!map_blank(window->base, VT_WINDOW_SIZE) ||
	    !map_blank(window->base + SNAPSHOT_OFFSET, VT_WINDOW_SIZE)) {
		vt_window_destroy(window);
		return NULL;
	}
	return window;
}

void vt_window_destroy(struct vt_window *window)
{
	munmap(window->base - GUARD_SIZE, RESERVED_SIZE);
	process_seams -= window->seams.count;
	free(window);
}

bool vt_window_has_room(uint32_t limit)
{
	return process_seams + 2 <= limit;
}

/* Accounts for one host mapping that has replaced all of @pages. */
static void move_seams(struct vt_window *window, struct vt_pages pages)
{
	uint32_t before = window->seams.count;

	vt_page_set_remove(&window->seams, pages);
	vt_page_set_add(&window->seams, (struct vt_pages){ pages.first, pages.first + 1 });
	if (pages.end < VTILE_SPACE_PAGES)
		vt_page_set_add(&window->seams, (struct vt_pages){ pages.end, pages.end + 1 });
	process_seams += window->seams.count - before;
}

static void make_valid(struct vt_window *window, struct vt_pages pages, const struct vt_ram *ram,
		       bool writable)
{
	for (uint32_t page = pages.first; page < pages.end; page++)
		window->guest[page] = ram->host + vt_page_bytes(page - pages.first);
	vt_page_set_add(&window->valid, pages);
	if (writable)
		vt_page_set_add(&window->writable, pages);
}

bool vt_window_map(struct vt_window *window, struct vt_pages pages, const struct vt_ram *ram,
		   bool writable)
{
	/* Populating a run is four times quicker than faulting it in, but no help for one page. */
	int flags = MAP_SHARED | MAP_FIXED | (vt_pages_count(pages) > 1 ? MAP_POPULATE : 0);

	if (mmap(page_address(window, pages.first), vt_page_bytes(vt_pages_count(pages)),
		 writable ? PROT_READ | PROT_WRITE : PROT_READ, flags, ram->fd,
		 (off_t)ram->offset) == MAP_FAILED)
		return false;
	move_seams(window, pages);
	make_valid(window, pages, ram, writable);
	return true;
}

void vt_window_shadow(struct vt_window *window, struct vt_pages pages, const struct vt_ram *ram,
		      bool writable)
{
	vt_page_set_add(&window->shadowed, pages);
	make_valid(window, pages, ram, writable);
}

bool vt_window_drop(struct vt_window *window, struct vt_pages pages)
{
	if (vt_page_set_first_in(&window->shadowed, pages) < pages.end)
		madvise(page_address(window, pages.first) + SNAPSHOT_OFFSET,
			vt_page_bytes(vt_pages_count(pages)), MADV_DONTNEED);
	vt_page_set_remove(&window->valid, pages);
	vt_page_set_remove(&window->writable, pages);
	vt_page_set_remove(&window->shadowed, pages);

	/* Taking in the blank neighbours gives back their seams. */
	pages = vt_page_set_gap(&window->valid, pages);
	move_seams(window, pages);
	return map_blank(page_address(window, pages.first), vt_page_bytes(vt_pages_count(pages)));
}

void vt_window_copy_in(struct vt_window *window, struct vt_pages pages)
{
	for_each_run_in(run, &window->shadowed, pages) {
		for (uint32_t page = run.first; page < run.end; page++)
			memcpy(page_address(window, page), window->guest[page], VTILE_PAGE_SIZE);
	}
}

void vt_window_snapshot(struct vt_window *window, struct vt_pages pages)
{
	for_each_run_in(run, &window->shadowed, pages) {
		uint8_t *shadow = page_address(window, run.first);

		memcpy(shadow + SNAPSHOT_OFFSET, shadow, vt_page_bytes(vt_pages_count(run)));
	}
}

/* Stores only bytes that the job changed, as the guest may have written their neighbours. */
static void store_changes(uint8_t *guest, const uint8_t *shadow)
{
	const __m128i *after = (const __m128i *)shadow;
	const __m128i *before = (const __m128i *)(shadow + SNAPSHOT_OFFSET);

	for (size_t i = 0; i < VTILE_PAGE_SIZE / sizeof(__m128i); i++) {
		__m128i changed = ~_mm_cmpeq_epi8(after[i], before[i]);

		if (_mm_movemask_epi8(changed))
			_mm_maskmoveu_si128(after[i], changed, (char *)guest + i * sizeof(__m128i));
	}
}

void vt_window_copy_out(struct vt_window *window, struct vt_pages pages)
{
	for_each_run_in(run, &window->shadowed, pages) {
		for (uint32_t page = run.first; page < run.end; page++)
			store_changes(window->guest[page], page_address(window, page));
		/* Masked stores are weakly ordered. */
		_mm_sfence();
	}
}

void vt_window_report_written(const struct vt_window *window, struct vt_pages pages,
			      struct vt_bus *bus)
{
	uint32_t first = pages.first;

	for (uint32_t next = first + 1; next <= pages.end; next++) {
		uint64_t size = vt_page_bytes(next - first);

		if (next < pages.end && window->guest[next] == window->guest[first] + size)
			continue;
		bus->written(bus, window->guest[first], size);
		first = next;
	}
}
