/* SPDX-License-Identifier: MIT */
#ifndef VT_FRONTEND_H
#define VT_FRONTEND_H

#include "gpu/engine.h"
#include "gpu/frontend/bus.h"

/* The device as vtile_regs.h describes it, on any bus. */
struct vt_frontend;

/* @bus and @engine, and the @settings that the engine was made with, must outlive it. */
struct vt_frontend *vt_frontend_create(struct vt_bus *bus, struct vt_engine *engine,
				       const struct vt_settings *settings);

/* The body of the job thread. It sleeps while idle, and returns after vt_frontend_stop(). */
void vt_frontend_serve(struct vt_frontend *frontend);
void vt_frontend_stop(struct vt_frontend *frontend);

/* Call it once the job thread has returned. */
void vt_frontend_destroy(struct vt_frontend *frontend);

/* Any other thread may call the rest, one call at a time. */

/* These never wait for a job. They fail if no register at @offset allows the access. */
bool vt_frontend_read(struct vt_frontend *frontend, uint32_t offset, uint32_t *value);
bool vt_frontend_write(struct vt_frontend *frontend, uint32_t offset, uint32_t value);

/* Returns a bit for each enum vtile_vector that is due, and clears them. */
unsigned int vt_frontend_take_interrupts(struct vt_frontend *frontend);

/* A PCI reset. It returns only when it is complete. */
void vt_frontend_reset(struct vt_frontend *frontend);

/* Cancels the running job and waits for it. Call it once the bus has stopped translating. */
void vt_frontend_abort_dma(struct vt_frontend *frontend);

/* Drops all translations as soon as no job is running. */
void vt_frontend_memory_changed(struct vt_frontend *frontend);

/* Pausing returns once the device has stopped touching memory. */
void vt_frontend_set_pause(struct vt_frontend *frontend, bool pause);

#endif /* VT_FRONTEND_H */
