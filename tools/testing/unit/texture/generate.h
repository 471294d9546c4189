/* SPDX-License-Identifier: MIT */
#ifndef TEXTURE_GENERATE_H
#define TEXTURE_GENERATE_H

/* Seeded random textures, samplers and operands. */

#include "reference.h"

/* No texel of a float format is further than this from zero. */
#define FLOAT_TEXEL_LIMIT 2

void generate_seed(unsigned int seed);
uint32_t generate_below(uint32_t limit);

/* Sets everything but the address and the levels' places. */
void generate_state(struct reference *state, enum vtile_texture_type type,
		    enum vtile_format format);
/* Lays the levels out from offset 0, with gaps. */
void generate_placement(struct vtile_packet_texture *packet);
void generate_texels(enum vtile_format format, uint8_t *data, size_t size);

/* Operands such as a scene gives. */
void generate_quad(const struct reference *state, struct lane_input quad[4]);
/* Puts infinities, NaNs and other extremes among them. */
void generate_extremes(struct lane_input quad[4]);

#endif /* TEXTURE_GENERATE_H */
