/* SPDX-License-Identifier: GPL-2.0 */
#ifndef VTILE_RING_H
#define VTILE_RING_H

#include <linux/types.h>

/* Enough to hide an emulated guest's interrupt latency; more would only delay urgent jobs. */
#define VTILE_RING_DEPTH 4

struct vtile_device;
struct vtile_job;
struct vtile_ring;

int vtile_ring_init(struct vtile_device *vdev);
void vtile_ring_unplug(struct vtile_ring *ring);
bool vtile_ring_is_dead(struct vtile_ring *ring);
void vtile_ring_push(struct vtile_ring *ring, struct vtile_job *job);

#endif /* VTILE_RING_H */
