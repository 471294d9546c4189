// SPDX-License-Identifier: MIT
#include "gpu/runtime/control.h"

void vt_control_init(struct vt_control *control)
{
	*control = (struct vt_control){ 0 };
	pthread_mutex_init(&control->lock, NULL);
	pthread_cond_init(&control->changed, NULL);
}

void vt_control_finish(struct vt_control *control)
{
	pthread_cond_destroy(&control->changed);
	pthread_mutex_destroy(&control->lock);
}

void vt_control_begin_job(struct vt_control *control)
{
	pthread_mutex_lock(&control->lock);
	control->fault = control->cancelled ? VTILE_FAULT_CANCELLED : VTILE_FAULT_NONE;
	pthread_mutex_unlock(&control->lock);
}

void vt_control_fail(struct vt_control *control, enum vtile_fault fault)
{
	uint32_t none = VTILE_FAULT_NONE;

	atomic_compare_exchange_strong(&control->fault, &none, fault);
}

void vt_control_set_cancel(struct vt_control *control, bool cancel)
{
	pthread_mutex_lock(&control->lock);
	control->cancelled = cancel;
	if (cancel)
		vt_control_fail(control, VTILE_FAULT_CANCELLED);
	pthread_cond_broadcast(&control->changed);
	pthread_mutex_unlock(&control->lock);
}

void vt_control_set_pause(struct vt_control *control, bool pause)
{
	pthread_mutex_lock(&control->lock);
	control->paused = pause;
	pthread_cond_broadcast(&control->changed);
	while (control->paused && control->busy)
		pthread_cond_wait(&control->changed, &control->lock);
	pthread_mutex_unlock(&control->lock);
}

void vt_control_enter(struct vt_control *control)
{
	control->busy++;
	if (!control->paused)
		return;

	pthread_mutex_lock(&control->lock);
	control->busy--;
	pthread_cond_broadcast(&control->changed);
	while (control->paused && control->fault != VTILE_FAULT_CANCELLED && !control->cancelled)
		pthread_cond_wait(&control->changed, &control->lock);
	control->busy++;
	pthread_mutex_unlock(&control->lock);
}

void vt_control_leave(struct vt_control *control)
{
	if (--control->busy || !control->paused)
		return;

	pthread_mutex_lock(&control->lock);
	pthread_cond_broadcast(&control->changed);
	pthread_mutex_unlock(&control->lock);
}

bool vt_control_checkpoint(struct vt_control *control)
{
	atomic_fetch_add_explicit(&control->progress, 1, memory_order_relaxed);
	if (atomic_load_explicit(&control->paused, memory_order_relaxed)) {
		vt_control_leave(control);
		vt_control_enter(control);
	}
	return !vt_control_failed(control);
}
