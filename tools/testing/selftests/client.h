/* SPDX-License-Identifier: MIT */
/* The device through its raw ioctls. A helper that returns no error ends the test if it fails. */
#ifndef CLIENT_H
#define CLIENT_H

#include <errno.h>
#include <stdbool.h>
#include <stdint.h>

#include <drm/vtile_counters.h>
#include <drm/vtile_drm.h>
#include <drm/vtile_faults.h>

#define RENDER_NODE "/dev/dri/renderD128"
#define DEBUGFS "/sys/kernel/debug/dri/0/"
#define PAGE DRM_VTILE_PAGE_SIZE

struct client {
	int fd;
	uint32_t ctx;
	uint32_t next_address;
};

struct bo {
	uint32_t handle;
	uint32_t address;
	uint64_t size;
	uint32_t *words;
};

struct counters {
	uint32_t count;
	uint64_t values[VTILE_MAX_COUNTER_SLOTS];
};

struct tiling {
	uint64_t values[VTILE_TILING_COUNT];
};

#define COUNTER(counters, name) ((counters).values[VTILE_COUNTER_##name])
#define FIELD(tiling, name) ((tiling).values[VTILE_TILING_##name])

#define MUST(condition) must(condition, #condition, __FILE__, __LINE__)
void must(bool holds, const char *text, const char *file, int line);

/* Returns 0 or a negative errno. */
int call(int fd, unsigned long request, void *args);

#define VTILE_CALL(client, NAME, name, ...) \
	call((client)->fd, DRM_IOCTL_VTILE_##NAME, &(struct drm_vtile_##name){ __VA_ARGS__ })

/* The time @ms from now. */
int64_t deadline(int ms);
void nap(void);

/* Opens the render node, and makes one context. */
struct client client_open(void);
uint64_t get_param(const struct client *client, enum drm_vtile_param param);

uint32_t ctx_create(const struct client *client, enum drm_vtile_priority priority);
struct drm_vtile_ctx_query ctx_query(const struct client *client, uint32_t ctx);
struct counters get_counters(const struct client *client, uint32_t ctx, uint64_t job);
struct tiling get_tiling(const struct client *client, uint32_t ctx);

/* Both are mapped for the CPU. bo_create() is also bound, with a hole after it. */
struct bo bo_create_unbound(const struct client *client, uint64_t size);
struct bo bo_create(struct client *client, uint64_t size);
int bo_bind(const struct client *client, struct bo *bo, uint32_t address, uint32_t flags);
int bo_unbind(const struct client *client, const struct bo *bo);
void bo_close(const struct client *client, struct bo *bo);
/* How many of its words equal @value. */
uint64_t bo_count(const struct bo *bo, uint32_t value);

uint32_t syncobj_create(const struct client *client);
int syncobj_wait(const struct client *client, uint32_t syncobj, uint64_t point, int64_t until);
int syncobj_export(const struct client *client, uint32_t syncobj);
/* Waits for a sync file, and returns its fence's error. */
int sync_file_wait(int fd);

/* The text lasts until the next call. */
const char *read_text(const char *path);
int write_text(const char *path, const char *text);
/* The value on the "@name value" line, or -1 if there is none. */
int64_t text_value(const char *text, const char *name);

#endif /* CLIENT_H */
