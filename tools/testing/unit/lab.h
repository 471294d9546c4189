/* SPDX-License-Identifier: MIT */
#ifndef LAB_H
#define LAB_H

/* Small passes whose every access can be worked out by hand, and their counters and trace. */

#include "rig.h"

struct lab {
	struct rig *rig;
	struct vtile_packet_begin_pass pass;
	int trace_file; /* or -1 */
	char *trace; /* of the last job */
	char *selection;
};

/* Declares a lab that lasts until the end of the block. */
#define LAB(name, settings) \
	struct lab name[1] __attribute__((cleanup(lab_finish))) = { lab_start(settings, false) }
#define TRACED_LAB(name, settings) \
	struct lab name[1] __attribute__((cleanup(lab_finish))) = { lab_start(settings, true) }

struct lab lab_start(const char *settings, bool traced);
void lab_finish(struct lab (*lab)[1]);

#define COUNT(lab, name) ((lab)->rig->result.counters[VTILE_COUNTER_##name])
#define SM_COUNT(lab, sm, name) \
	((lab)->rig->result.counters[VTILE_SM_SLOT(sm, VTILE_SM_COUNTER_##name)])
#define TEXEL_COUNT(lab, cache, name) \
	((lab)->rig->result.counters[VTILE_TEXEL_SLOT(cache, VTILE_TEXEL_COUNTER_##name)])

/* Every pixel of a row differs, so nothing compresses. */
#define RAMP ".fragment; mov out0.x, frag_x"
#define FLAT ".fragment; mov out0.x, 1.0"

/* A surface that starts a page, for the pass's size. */
struct vtile_surface lab_surface(struct lab *lab, enum vtile_format format,
				 enum vtile_layout layout, uint32_t samples);

/* Describes a pass with one tiled R32_FLOAT target that is cleared and stored. */
struct vtile_attachment *lab_pass(struct lab *lab, uint32_t width, uint32_t height,
				  uint32_t samples);

/* Adds a tiled depth target that is cleared to 1 and discarded. */
struct vtile_attachment *lab_depth(struct lab *lab);

void lab_cache_tile(struct lab *lab, uint32_t width, uint32_t height);

/* Begins that pass, with one triangle bound that covers it and slopes in depth. */
void lab_begin(struct lab *lab);
void lab_add_colors(struct lab *lab);

/* Draws that triangle @layers times, cut to a rectangle. */
void lab_draw(struct lab *lab, uint16_t x, uint16_t y, uint16_t width, uint16_t height,
	      uint32_t layers);

/* Binds a square texture of zeros, with two levels and a trilinear filter. */
struct vtile_packet_texture lab_texture(struct lab *lab, uint8_t slot, enum vtile_format format,
					enum vtile_layout layout, uint32_t side);

/* Runs the packets so far, which must succeed. */
void lab_run(struct lab *lab);
void lab_end(struct lab *lab);

/* The last job's trace lines that start with @word, without it; valid until the next call. */
const char *lab_records(struct lab *lab, const char *word);

#endif /* LAB_H */
