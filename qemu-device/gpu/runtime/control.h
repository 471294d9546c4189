/* SPDX-License-Identifier: MIT */
#ifndef VT_RUNTIME_CONTROL_H
#define VT_RUNTIME_CONTROL_H

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#include <drm/vtile_faults.h>

/* How a job's threads are stopped, held and watched. */
struct vt_control {
	/* The first enum vtile_fault of the job. Shader loops read it, so it has its own line. */
	_Alignas(64) _Atomic uint32_t fault;
	_Atomic bool paused;

	_Alignas(64) _Atomic uint32_t progress;
	_Atomic uint32_t busy; /* threads between enter and leave */

	pthread_mutex_t lock; /* for the rest, and for changing @paused */
	pthread_cond_t changed;
	bool cancelled;
};

void vt_control_init(struct vt_control *control);
void vt_control_finish(struct vt_control *control);

void vt_control_begin_job(struct vt_control *control);
void vt_control_fail(struct vt_control *control, enum vtile_fault fault);
void vt_control_set_cancel(struct vt_control *control, bool cancel);
void vt_control_set_pause(struct vt_control *control, bool pause);

/* A thread touches GPU memory only between these two. Entering waits out a pause. */
void vt_control_enter(struct vt_control *control);
void vt_control_leave(struct vt_control *control);

static inline bool vt_control_failed(const struct vt_control *control)
{
	return atomic_load_explicit(&control->fault, memory_order_relaxed);
}

/* For a thread that has entered and done some work. Returns whether the job goes on. */
bool vt_control_checkpoint(struct vt_control *control);

#endif /* VT_RUNTIME_CONTROL_H */
