/* SPDX-License-Identifier: MIT */
#ifndef VT_RUNTIME_ARENA_H
#define VT_RUNTIME_ARENA_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Reserved address space that is handed out in rising order and taken back all at once. */
struct vt_arena {
	uint8_t *base;
	size_t size;
	_Atomic size_t used;
};

bool vt_arena_init(struct vt_arena *arena, size_t size);
void vt_arena_finish(struct vt_arena *arena);

/* Any thread may call it. Sizes are rounded up to 8 bytes. NULL when the arena is full. */
void *vt_arena_alloc(struct vt_arena *arena, size_t size);

/* Empties it, and returns to the host what it used beyond @keep bytes. */
void vt_arena_reset(struct vt_arena *arena, size_t keep);

/* A thread's own piece of an arena. What it gives is 16-byte aligned, at rising addresses. */
struct vt_slab {
	struct vt_arena *arena;
	uint8_t *next;
	size_t left;
	size_t given; /* bytes; unlike the arena's use, it does not depend on timing */
};

void *vt_slab_alloc(struct vt_slab *slab, size_t size);

static inline uint32_t vt_slab_offset(const struct vt_slab *slab, const void *pointer)
{
	return (uint32_t)((const uint8_t *)pointer - slab->arena->base);
}

#endif /* VT_RUNTIME_ARENA_H */
