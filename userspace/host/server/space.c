// SPDX-License-Identifier: MIT

#include "space.h"

#include <sys/mman.h>

#include "queue.h"

#define GUARD_SIZE (1 << 20)
#define RESERVED_SIZE (VT_WINDOW_SIZE + 2 * GUARD_SIZE)
#define ANONYMOUS (MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE)

/* Ranges that overlap are equal, so a look-up finds a binding that overlaps its key. */
static int compare_ranges(const void *left, const void *right)
{
	const struct binding *a = left, *b = right;

	return a->end <= b->start ? -1 : a->start >= b->end;
}

static struct binding *find_overlap(const struct space *space, uint64_t start, uint64_t end)
{
	const struct binding key = { .start = start, .end = end };

	return g_tree_lookup(space->bindings, &key);
}

static enum vtile_fault acquire(struct vt_memory *memory, uint32_t address, uint64_t size,
				bool write, uint32_t *fault_address)
{
	g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&device.lock);
	const struct space *space = container_of(memory, struct space, memory);

	for (uint64_t next = address; next < address + size;) {
		struct binding *binding = find_overlap(space, next, next + 1);
		uint32_t page = next - next % DRM_VTILE_PAGE_SIZE;

		if (!binding || (write && !binding->writable)) {
			*fault_address = page;
			return write ? VTILE_FAULT_PAGE_WRITE : VTILE_FAULT_PAGE_READ;
		}
		if (binding->last_job != space->running_job || page < binding->lowest_use)
			binding->lowest_use = page;
		binding->last_job = space->running_job;
		next = binding->end;
	}
	return VTILE_FAULT_NONE;
}

struct space *space_new(void)
{
	uint8_t *reserved = mmap(NULL, RESERVED_SIZE, PROT_NONE, ANONYMOUS, -1, 0);
	struct space *space;

	if (reserved == MAP_FAILED)
		return NULL;

	space = g_new0(struct space, 1);
	space->memory = (struct vt_memory){ reserved + GUARD_SIZE, acquire };
	space->bindings = g_tree_new(compare_ranges);
	return space_get(space);
}

struct space *space_get(struct space *space)
{
	space->references++;
	return space;
}

void space_put(struct space *space)
{
	if (--space->references)
		return;
	munmap(space->memory.base - GUARD_SIZE, RESERVED_SIZE);
	g_tree_unref(space->bindings);
	g_free(space);
}

int space_bind(struct space *space, struct buffer *buffer, uint64_t address, bool writable,
	       struct binding **binding)
{
	if (find_overlap(space, address, address + buffer->size))
		return -EBUSY;
	if (mmap(space->memory.base + address, buffer->size, PROT_READ | PROT_WRITE,
		 MAP_SHARED | MAP_FIXED, buffer->memfd, 0) == MAP_FAILED)
		return -ENOMEM;

	*binding = g_new(struct binding, 1);
	**binding = (struct binding){
		.references = 1,
		.space = space_get(space),
		.buffer = buffer_get(buffer),
		.start = address,
		.end = address + buffer->size,
		.writable = writable,
	};
	g_tree_insert(space->bindings, *binding, *binding);
	return 0;
}

struct binding *binding_get(struct binding *binding)
{
	binding->references++;
	return binding;
}

void binding_put(void *pointer)
{
	struct binding *binding = pointer;
	struct space *space = binding->space;

	if (--binding->references)
		return;

	/* The running job may be using the buffer without having listed it. */
	g_tree_remove(space->bindings, binding);
	if (space->running_job && binding->last_job == space->running_job)
		queue_fault_running_job(binding->lowest_use);

	/* Should this fail, the old pages stay until the range is bound again. */
	if (mmap(space->memory.base + binding->start, binding->buffer->size, PROT_NONE,
		 ANONYMOUS | MAP_FIXED, -1, 0) == MAP_FAILED)
		perror("vtile-host: releasing a buffer's pages");
	buffer_put(binding->buffer);
	space_put(space);
	g_free(binding);
}
