/* SPDX-License-Identifier: MIT */
#ifndef VT_RUNTIME_PLAYBACK_H
#define VT_RUNTIME_PLAYBACK_H

/*
 * Carries records from the workers to the model, which has no thread of its own: the
 * worker that brings the record it waits for runs it until it must wait again.
 */

#include "gpu/model/model.h"
#include "gpu/runtime/control.h"

struct vt_playback;

enum vt_playback_phase {
	VT_PLAY_GEOMETRY,
	VT_PLAY_TILES
};

struct vt_playback *vt_playback_create(const struct vt_settings *settings, bool avx2,
				       unsigned int threads, struct vt_control *control);
void vt_playback_destroy(struct vt_playback *playback);

/* Expects a record for each of @items chunks or tiles. Fails the job if it cannot. */
void vt_playback_begin(struct vt_playback *playback, struct vt_model *model,
		       enum vt_playback_phase phase, uint32_t items);

/* Takes back every record, once no worker is at work. */
void vt_playback_end(struct vt_playback *playback);

/* An empty record for @item, once the model is near enough. NULL if the job has failed. */
struct vt_record *vt_playback_get(struct vt_playback *playback, uint32_t item);

/* Hands over what vt_playback_get() gave, even if the job has failed since. */
void vt_playback_put(struct vt_playback *playback, uint32_t item, struct vt_record *record);

#endif /* VT_RUNTIME_PLAYBACK_H */
