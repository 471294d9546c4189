/* SPDX-License-Identifier: MIT */
#ifndef VT_WINDOW_H
#define VT_WINDOW_H

#include "gpu/frontend/bus.h"
#include "gpu/frontend/page_set.h"

/*
 * An address space laid out in host memory, so that GPU address A is at base + A.
 * A valid page is either a second mapping of the guest's page or a shadow: private
 * memory that is copied from and to the guest's page around each job.
 */
struct vt_window {
	uint8_t *base;
	struct vt_page_set valid;
	struct vt_page_set writable;
	struct vt_page_set shadowed;
	/* Pages where one host mapping may end and the next begin. */
	struct vt_page_set seams;
	/* Where the bus has each valid page. */
	uint8_t *guest[VTILE_SPACE_PAGES];
};

struct vt_window *vt_window_create(void);
void vt_window_destroy(struct vt_window *window);

/* Whether any one change to a window keeps the whole process within @limit mappings. */
bool vt_window_has_room(uint32_t limit);

/* If one of these fails, the window may have a hole, and is fit only to be destroyed. */
bool vt_window_map(struct vt_window *window, struct vt_pages pages, const struct vt_ram *ram,
		   bool writable);
bool vt_window_drop(struct vt_window *window, struct vt_pages pages);

void vt_window_shadow(struct vt_window *window, struct vt_pages pages, const struct vt_ram *ram,
		      bool writable);

/* These act on the shadows among @pages: before any use, before a write, and after writes. */
void vt_window_copy_in(struct vt_window *window, struct vt_pages pages);
void vt_window_snapshot(struct vt_window *window, struct vt_pages pages);
void vt_window_copy_out(struct vt_window *window, struct vt_pages pages);

void vt_window_report_written(const struct vt_window *window, struct vt_pages pages,
			      struct vt_bus *bus);

#endif /* VT_WINDOW_H */
