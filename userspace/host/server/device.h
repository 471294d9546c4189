/* SPDX-License-Identifier: MIT */
/*
 * The server stands where the kernel would: one process with the GPU and all DRM state, for the
 * whole process tree. Its main thread serves calls and its queue thread runs jobs. Functions return
 * zero or a negative errno, and all state is guarded by device.lock.
 */
#ifndef VTILE_HOST_DEVICE_H
#define VTILE_HOST_DEVICE_H

#include <glib.h>

#include "gpu/engine.h"
#include "vtile_args.h"
#include "vtile_ledger.h"

#define container_of(pointer, type, member) ((type *)((char *)(pointer) - offsetof(type, member)))

#define NS_PER_US 1000LL
#define NS_PER_MS 1000000LL
#define NS_PER_SECOND 1000000000LL
#define NEVER INT64_MAX

/* As env(1) has it, to tell it from the status of the command. */
#define LAUNCHER_FAILURE 125

struct device {
	GMutex lock;
	struct vt_settings settings;
	struct vtile_params params;
	struct vtile_tile_limits limits;
	struct vt_engine *engine;
	__u32 counter_slots;
	__u64 counters[VTILE_MAX_COUNTER_SLOTS]; /* through debugfs_counters() */
	struct vtile_tiling last_sizing;
};

extern struct device device;

int64_t now_ns(void);

/* The link to @fd in /proc. */
char *fd_path(int fd);

/* Opens @fd's file again, with a position and an access mode of its own. */
int fd_reopen(int fd, int flags);

/* These say what failed and exit with LAUNCHER_FAILURE. */
G_NORETURN void die(const char *message);
G_NORETURN void die_errno(const char *what);

/* Makes /dev/dri and the device's folders in /sys. */
void nodes_create(void);

struct call;

void debugfs_init(void);
int debugfs_open_counters(struct call *call, int flags);
int debugfs_open_tiling(struct call *call, int flags);
__u64 *debugfs_counters(void);

#endif /* VTILE_HOST_DEVICE_H */
