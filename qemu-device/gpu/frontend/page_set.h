/* SPDX-License-Identifier: MIT */
#ifndef VT_PAGE_SET_H
#define VT_PAGE_SET_H

#include <stdbool.h>
#include <stdint.h>

#include "vtile_regs.h"

/* GPU pages from @first up to, but not including, @end. */
struct vt_pages {
	uint32_t first;
	uint32_t end;
};

#define VT_ALL_PAGES ((struct vt_pages){ 0, VTILE_SPACE_PAGES })

static inline uint32_t vt_pages_count(struct vt_pages pages)
{
	return pages.end - pages.first;
}

/* The bytes in so many pages, which is also the address of the page with that number. */
static inline uint64_t vt_page_bytes(uint32_t pages)
{
	return (uint64_t)pages << VTILE_PAGE_SHIFT;
}

/* A set of the pages of an address space. All zeros is the empty set. */
struct vt_page_set {
	uint32_t count;
	/* A bit for each word that is not zero, so that searching a sparse set is quick. */
	uint64_t occupied[VTILE_SPACE_PAGES / 64 / 64];
	uint64_t words[VTILE_SPACE_PAGES / 64];
};

void vt_page_set_add(struct vt_page_set *set, struct vt_pages pages);
void vt_page_set_remove(struct vt_page_set *set, struct vt_pages pages);
void vt_page_set_clear(struct vt_page_set *set);

/* The first of @pages that is in the set, or that is not; @pages.end if there is none. */
uint32_t vt_page_set_first_in(const struct vt_page_set *set, struct vt_pages pages);
uint32_t vt_page_set_first_out(const struct vt_page_set *set, struct vt_pages pages);

/* Widens @pages both ways, up to the nearest pages that are in the set. */
struct vt_pages vt_page_set_gap(const struct vt_page_set *set, struct vt_pages pages);

/* The first whole run of @pages that are, or are not, in the set; empty if there is none. */
struct vt_pages vt_page_set_run(const struct vt_page_set *set, struct vt_pages pages, bool in);

static inline bool vt_page_set_has_all(const struct vt_page_set *set, struct vt_pages pages)
{
	return vt_page_set_first_out(set, pages) == pages.end;
}

/* The body may change the set within @run. */
#define VT_FOR_EACH_RUN(run, set, pages, in)                                             \
	for (struct vt_pages run = vt_page_set_run(set, pages, in); vt_pages_count(run); \
	     (run) = vt_page_set_run(set, (struct vt_pages){ (run).end, (pages).end }, in))

#define for_each_run_in(run, set, pages) VT_FOR_EACH_RUN(run, set, pages, true)
#define for_each_run_out(run, set, pages) VT_FOR_EACH_RUN(run, set, pages, false)

#endif /* VT_PAGE_SET_H */
