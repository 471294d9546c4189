/* SPDX-License-Identifier: MIT */
#ifndef VT_RENDERER_H
#define VT_RENDERER_H

/* Runs a decoded pass on the workers: geometry, then tiles, with the model alongside. */

#include "gpu/model/model.h"
#include "gpu/runtime/workers.h"

struct vt_renderer;

struct vt_renderer *vt_renderer_create(const struct vt_settings *settings, bool avx2,
				       unsigned int threads, struct vt_workers *workers,
				       struct vt_control *control);
void vt_renderer_destroy(struct vt_renderer *renderer);

/* Adds to @counters. @model is NULL if it is off. Faults go to the control. */
void vt_renderer_run(struct vt_renderer *renderer, const struct vt_pass *pass,
		     struct vt_model *model, uint64_t *counters);

#endif /* VT_RENDERER_H */
