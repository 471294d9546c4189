/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* The checks of ioctl arguments that need no look-up. Each returns 0 or a negative errno. */
#ifndef VTILE_ARGS_H
#define VTILE_ARGS_H

#include <drm/vtile_drm.h>

#include "vtile_portable.h"

#define VTILE_DRIVER_NAME "vtile"
#define VTILE_DRIVER_DESCRIPTION "Virtual tile-based GPU"
#define VTILE_DRIVER_MAJOR 1
#define VTILE_DRIVER_MINOR 0

/* The lowest addresses stay unmapped, so that a forgotten address faults. */
#define VTILE_VA_START 0x10000ULL
#define VTILE_VA_END 0x100000000ULL

/* For each file; one more gives ENOSPC. */
#define VTILE_MAX_FILE_CONTEXTS 128

int vtile_check_bo_create(struct drm_vtile_bo_create *args);
int vtile_check_bo_wait(const struct drm_vtile_bo_wait *args);
int vtile_check_vm_bind(const struct drm_vtile_vm_bind *args, __u64 buffer_size);
int vtile_check_priority(__u32 priority, bool privileged);
int vtile_check_submit(const struct drm_vtile_submit *args);
int vtile_check_buffer(const struct drm_vtile_buffer *buffer);

#endif /* VTILE_ARGS_H */
