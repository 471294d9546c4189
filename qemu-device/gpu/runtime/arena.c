// SPDX-License-Identifier: MIT
#include "gpu/runtime/arena.h"

#include <sys/mman.h>

#include "gpu/util.h"

#define SLAB_SIZE ((size_t)512 << 10)

bool vt_arena_init(struct vt_arena *arena, size_t size)
{
	void *base = mmap(NULL, size, PROT_READ | PROT_WRITE,
			  MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

	if (base == MAP_FAILED)
		return false;
	madvise(base, size, MADV_HUGEPAGE);
	*arena = (struct vt_arena){ .base = base, .size = size };
	return true;
}

void vt_arena_finish(struct vt_arena *arena)
{
	if (arena->base)
		munmap(arena->base, arena->size);
}

void *vt_arena_alloc(struct vt_arena *arena, size_t size)
{
	size_t offset = atomic_fetch_add(&arena->used, ALIGN_UP(size, 8));

	return offset + size <= arena->size ? arena->base + offset : NULL;
}

void vt_arena_reset(struct vt_arena *arena, size_t keep)
{
	size_t used = atomic_exchange(&arena->used, 0);

	if (used > keep)
		madvise(arena->base + keep, arena->size - keep, MADV_DONTNEED);
}

void *vt_slab_alloc(struct vt_slab *slab, size_t size)
{
	void *pointer;

	size = ALIGN_UP(size, 16);
	if (size > slab->left || !slab->next) {
		size_t piece = ALIGN_UP(size + 1, SLAB_SIZE);

		pointer = vt_arena_alloc(slab->arena, piece);
		if (!pointer)
			return NULL;
		slab->next = pointer;
		slab->left = piece;
	}
	pointer = slab->next;
	slab->next += size;
	slab->left -= size;
	slab->given += size;
	return pointer;
}
