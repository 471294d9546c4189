/* SPDX-License-Identifier: MIT */
#ifndef VT_COMPILER_FORMAT_H
#define VT_COMPILER_FORMAT_H

/* Conversion between the 32-bit words of any format and red, green, blue and alpha. */

#include "gpu/raster/tile.h"
#include "gpu/shader/compiler/ir.h"

/* A channel that the format lacks is a scalar constant. */
void format_unpack(struct ir *ir, enum vtile_format format, const ir_value *words,
		   ir_value rgba[4]);
/* For renderable formats. Values are clamped to what it holds, and an X channel is all ones. */
void format_pack(struct ir *ir, enum vtile_format format, const ir_value rgba[4], ir_value *words);

/* Reads and unpacks a texel in every lane, at @base plus the lane's unsigned offset. */
void format_load(struct ir *ir, enum vtile_format format, ir_value base, ir_value offsets,
		 ir_value rgba[4]);

/* The bits of word @word that hold the channels in @channels, which has a bit for each. */
uint32_t format_channel_bits(enum vtile_format format, unsigned int word, unsigned int channels);

#endif /* VT_COMPILER_FORMAT_H */
