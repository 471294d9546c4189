/* SPDX-License-Identifier: MIT */
#ifndef VT_ENGINE_H
#define VT_ENGINE_H

#include <drm/vtile_counters.h>

#include "gpu/memory.h"
#include "gpu/settings.h"

/* Runs jobs, one at a time, on its own worker threads and on the caller's. */
struct vt_engine;

/* What persists between one client's jobs: the state of its modelled caches. */
struct vt_context;

/* Limits of a raster tile's sides, which are multiples of the least. */
#define VT_RASTER_TILE_MIN 4
#define VT_RASTER_TILE_MAX 512

struct vt_job {
	uint32_t commands;
	uint32_t commands_size;
	/* vt_settings_tile_grid() raster tiles each way; only a job with a pass needs it. */
	uint32_t cache_tile_width;
	uint32_t cache_tile_height;
};

struct vt_job_result {
	enum vtile_fault fault;
	uint32_t fault_address;
	const char *cause; /* for logs; it lasts until the next job */
	uint64_t counters[VTILE_MAX_COUNTER_SLOTS]; /* the job's own; the driver's are zero */
};

/* @settings must outlive the engine. @compiler is the path of vtile-shader-compiler. */
struct vt_engine *vt_engine_create(const struct vt_settings *settings, const char *compiler,
				   char error[VT_ERROR_SIZE]);
void vt_engine_destroy(struct vt_engine *engine);
unsigned int vt_engine_threads(const struct vt_engine *engine);

struct vt_context *vt_context_create(struct vt_engine *engine);
void vt_context_destroy(struct vt_context *context);

void vt_engine_run(struct vt_engine *engine, struct vt_context *context, struct vt_memory *memory,
		   const struct vt_job *job, struct vt_job_result *result);

/* Any thread may call the rest at any time. */

/* While set, running and new jobs end soon with VTILE_FAULT_CANCELLED. Overrides a pause. */
void vt_engine_set_cancel(struct vt_engine *engine, bool cancel);

/* Holds jobs at the next tile or batch. Pausing returns once no thread touches memory. */
void vt_engine_set_pause(struct vt_engine *engine, bool pause);

/* Grows as tiles, batches and compilations finish; a hung job stops it. */
uint32_t vt_engine_progress(const struct vt_engine *engine);

#endif /* VT_ENGINE_H */
