/* SPDX-License-Identifier: MIT */
#ifndef VT_MODEL_MODEL_H
#define VT_MODEL_MODEL_H

/*
 * The modelled machine of one context. It plays the renderer's records in model
 * time. One thread calls it at a time, though not always the same one.
 */

#include "gpu/model/record.h"
#include "gpu/settings.h"

struct vt_control;
struct vt_model;

/* The access trace, which a device's models share. */
struct vt_trace;

struct vt_trace *vt_trace_open(const struct vt_settings *settings, char error[VT_ERROR_SIZE]);
void vt_trace_close(struct vt_trace *trace);

/* @trace may be NULL. Long work passes @control's checkpoints, so callers have entered it. */
struct vt_model *vt_model_create(const struct vt_settings *settings, struct vt_trace *trace,
				 bool avx2, struct vt_control *control);
void vt_model_destroy(struct vt_model *model);

/* The model adds to @counters when the job ends. A failed job adds nothing and empties the L2. */
void vt_model_begin_job(struct vt_model *model, uint64_t *counters);
void vt_model_end_job(struct vt_model *model, bool failed);

/* Packets that have been checked and carried out, and are not empty. */
void vt_model_copy(struct vt_model *model, const struct vtile_packet_copy *copy);
void vt_model_fill(struct vt_model *model, const struct vtile_packet_fill *fill);
void vt_model_invalidate(struct vt_model *model, const struct vtile_packet_invalidate *range);

/*
 * A pass is played as one part, or as several if its geometry overflows the bins:
 *
 *   vt_model_begin_part()
 *   vt_model_geometry()     for each chunk of primitives, in order
 *   vt_model_begin_tiles()  the attachments' load and store actions are now the part's own
 *   vt_model_advance()      until it returns the number of tiles
 *
 * Those that return a bool fail for lack of host memory, or if the job has.
 */
bool vt_model_begin_part(struct vt_model *model, const struct vt_pass *pass);
bool vt_model_geometry(struct vt_model *model, const struct vt_record *record);
bool vt_model_begin_tiles(struct vt_model *model);

/*
 * The raster tiles in about the order in which the model wants them, each once, as
 * column | row << 16. Valid from vt_model_begin_tiles() to the next part.
 */
const uint32_t *vt_model_tile_order(const struct vt_model *model);

/* Hands records to the model. Tiles are numbered by their place in the order above. */
struct vt_record_source {
	/* NULL if it is not rendered yet. */
	struct vt_record *(*take)(struct vt_record_source *source, uint32_t tile);
	void (*release)(struct vt_record_source *source, struct vt_record *record);
};

/*
 * Plays as far as the records allow. Returns the tile that it must wait for, or the number
 * of tiles once the part is complete and every record has been released.
 */
uint32_t vt_model_advance(struct vt_model *model, struct vt_record_source *source);

#endif /* VT_MODEL_MODEL_H */
