/* SPDX-License-Identifier: MIT */
#ifndef VT_RUNTIME_WORKERS_H
#define VT_RUNTIME_WORKERS_H

#include "gpu/runtime/control.h"

/* Threads that share out numbered items. The caller is worker 0. */
struct vt_workers;

typedef void vt_work_fn(void *data, unsigned int worker, uint32_t item);

struct vt_workers *vt_workers_create(unsigned int count, struct vt_control *control);
void vt_workers_destroy(struct vt_workers *pool);

/*
 * Starts items in rising order until all have run or the job fails. The caller has
 * entered the control, and so has each thread that runs @work.
 */
void vt_workers_run(struct vt_workers *pool, vt_work_fn *work, void *data, uint32_t items);

/* Puts this thread in the GPU's floating-point mode. Returns the old one, for _mm_setcsr(). */
unsigned int vt_set_float_mode(void);

#endif /* VT_RUNTIME_WORKERS_H */
