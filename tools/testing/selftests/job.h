/* SPDX-License-Identifier: MIT */
/* Jobs, built packet by packet. */
#ifndef JOB_H
#define JOB_H

#include <vtile/packets.h>

#include "client.h"

#define READS DRM_VTILE_BUFFER_READ
#define WRITES DRM_VTILE_BUFFER_WRITE

struct job {
	struct client *client;
	struct drm_vtile_submit args;
	struct bo commands;
	struct drm_vtile_buffer buffers[16];
	struct drm_vtile_target targets[DRM_VTILE_MAX_TARGETS + 1];
	struct drm_vtile_sync wait;
	struct drm_vtile_sync signal;
};

struct vertex {
	float x, y, z;
	float color[4];
};

/* Starts an empty job in the client's first context, with a syncobj of its own. */
void job_init(struct job *job, struct client *client);
void job_use(struct job *job, const struct bo *bo, uint32_t flags);
void job_target(struct job *job, const struct bo *bo, uint32_t format, uint32_t samples);
void job_after(struct job *job, uint32_t syncobj, uint64_t point);
void job_emit(struct job *job, uint32_t type, const void *packet, uint32_t size);

#define EMIT(job, TYPE, name, ...)                                                       \
	job_emit(job, VTILE_PACKET_##TYPE, &(struct vtile_packet_##name){ __VA_ARGS__ }, \
		 sizeof(struct vtile_packet_##name))

/* These leave it to the caller to list the buffers. */
void job_fill(struct job *job, uint32_t address, uint32_t size, uint32_t word);
void job_copy(struct job *job, uint32_t to, uint32_t from, uint32_t size);

/* Starts a job that fills @bo, and lists it. */
void job_init_fill(struct job *job, struct client *client, const struct bo *bo, uint32_t word);

void job_shader(struct job *job, enum vtile_stage stage, const char *source);

/* Begins a pass that clears a new RGBA8 image to @clear, and returns the image. */
struct bo job_begin_pass(struct job *job, uint32_t width, uint32_t height, float clear);

/* Draws triangles in clip space, in their vertices' colours. */
void job_draw(struct job *job, const struct vertex *vertices, uint32_t count);

/* A whole pass: one triangle that covers a new image with RED. */
#define RED 0xff0000ff
struct bo job_paint(struct job *job, uint32_t width, uint32_t height);

/*
 * A whole pass whose vertex shader spins until gate_open(), so that the device stays busy for as
 * long as a test likes. It takes the greatest loop limit, and the model off.
 */
struct bo job_gate(struct job *job);
void gate_await(const struct bo *gate);
void gate_open(const struct bo *gate);

/* The ioctl's error. */
int job_try_submit(struct job *job);
void job_submit(struct job *job);
bool job_is_done(const struct job *job);
/* These two return the error of its fence. */
int job_wait(const struct job *job);
int job_run(struct job *job);

/* The counters of a job that has finished. */
struct counters job_counters(const struct job *job);

#endif /* JOB_H */
