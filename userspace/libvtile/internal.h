/* SPDX-License-Identifier: MIT */
#ifndef VTILE_INTERNAL_H
#define VTILE_INTERNAL_H

#include <pthread.h>
#include <stdatomic.h>
#include <sys/queue.h>

#include <vtile/vtile.h>

/* Memory that grows; what it gains is zeroed. */
struct array {
	void *data;
	size_t size;
};

struct bo {
	struct vtile_bo base;
	struct vtile_device *device;
	void *_Atomic map;
	/* Changes when the CPU writes. No two buffers ever share a value. */
	_Atomic uint64_t version;
};

struct vtile_device {
	int fd;
	bool model;
	uint64_t va_start, va_end;
	_Atomic uint64_t last_version;

	pthread_mutex_t lock; /* covers what follows */
	struct array bos; /* of struct bo *, by address */
	size_t bo_count;
	uint64_t va_next;
	LIST_HEAD(, vtile_context) contexts;
};

struct vtile_context {
	struct vtile_device *device;
	LIST_ENTRY(vtile_context) link;
	uint32_t id;
	uint32_t syncobj;
	_Atomic uint64_t submitted;
	uint64_t reported_failure;
	struct array versions; /* of uint64_t, by handle: what its jobs last saw of each buffer */
	struct vtile_bo *commands[VTILE_JOBS_IN_FLIGHT];
};

/* Sets errno and vtile_error(), and returns -@code. */
__attribute__((format(printf, 2, 3))) int vtile_fail(int code, const char *format, ...);

/* On failure the error reads "cannot <action>: <cause>". */
int vtile_ioctl(const struct vtile_device *device, unsigned long request, void *args,
		const char *action);

void *vtile_zalloc(size_t size);
int vtile_array_reserve(struct array *array, size_t size);

int vtile_va_bind(struct bo *bo);
void vtile_va_release(struct bo *bo);
struct vtile_bo *vtile_va_find(struct vtile_device *device, uint32_t address);

int vtile_context_await(struct vtile_context *context, uint64_t job, int64_t deadline_ns);
int vtile_context_check(struct vtile_context *context);

#endif /* VTILE_INTERNAL_H */
