/* SPDX-License-Identifier: MIT */
#ifndef VT_TEXTURE_SAMPLER_H
#define VT_TEXTURE_SAMPLER_H

/* What the stages of a texture instruction hand to each other while its code is built. */

#include "gpu/shader/compiler/format.h"
#include "gpu/shader/compiler/maths.h"
#include "gpu/texture/sample.h"
#include "gpu/util.h"

/* The weights of a sample's texels are integers, and their sum is exactly WEIGHT_ONE. */
#define WEIGHT_BITS 14
#define WEIGHT_ONE (1 << WEIGHT_BITS)

struct sampler {
	struct ir *ir;
	const struct texture_instruction *instr;
	const struct vt_texture_key *key;
	const struct vtile_format_info *format;
	ir_value size[3]; /* of the first level */
	ir_value levels;

	ir_value coords[3]; /* from 0 to 1 across the image */
	ir_value layer; /* or the face; NULL if the type has neither */
};

#define TEXTURE_FIELD(sampler, member)                                                            \
	IR_FIELD((sampler)->ir, (sampler)->ir->i32, (sampler)->instr->texture, struct vt_texture, \
		 member)

struct level {
	ir_value number;
	ir_value size[3];
	ir_value offset, stride, layer_stride;
};

/* The one or two texels that a filter reads along an axis. */
struct span {
	ir_value texel[2]; /* always within the level */
	ir_value outside[2]; /* conditions: it is the border, or on another face. May be NULL. */
	ir_value fraction; /* how far the sample lies towards the second */
};

/* The 1x1 or 2x2 texels that a filter reads from one layer of one level. */
struct patch {
	unsigned int side;
	const struct level *level;
	struct span x, y;
	ir_value layer; /* or NULL */
	ir_value outside; /* a condition: the whole layer is the border. May be NULL. */
	ir_value lanes; /* a mask of those that the modelled hardware reads it for */
	ir_value offsets[2][2]; /* by row and column, from texture_base() */
};

/* lod.c */

/* The level of detail in fixed point, with its biases, before it is clamped. */
ir_value lod_compute(const struct sampler *sampler, ir_value gradients[2][3]);

/* address.c */

ir_value level_size(const struct sampler *sampler, ir_value number, unsigned int axis);
struct level level_first(const struct sampler *sampler);
/* @number must be that of a level in every lane. */
struct level level_find(const struct sampler *sampler, ir_value number);
/* The same, where the first level is a likely answer. */
struct level level_predict(const struct sampler *sampler, ir_value number);

ir_value texture_base(const struct sampler *sampler, const struct level *level);
ir_value texel_offset(const struct sampler *sampler, const struct level *level, ir_value x,
		      ir_value y, ir_value layer);

/* wrap.c */

struct span wrap_span(const struct sampler *sampler, const struct level *level, unsigned int axis,
		      enum vtile_filter filter);

/* cube.c */

/* Turns a direction into a face and coordinates on it, and its gradients into theirs. */
void cube_project(struct sampler *sampler, ir_value gradients[2][3]);
/* Points the offsets of texels that lie past an edge at the neighbouring face. */
void cube_cross_edges(const struct sampler *sampler, struct patch *patch);

/* filter.c */

/* A weighted sum of texels, in variables. */
struct filter {
	ir_value sum[4];
	bool packed; /* the sums are integers, made without unpacking the texels */
	bool weighted; /* there may be more than one texel */
	bool empty;
};

/* Splits @weight in two, of which the second has @fraction of it. */
void weight_split(struct ir *ir, ir_value weight, ir_value fraction, ir_value parts[2]);

struct filter filter_begin(const struct sampler *sampler, enum vtile_filter kind, bool two_levels);
void filter_add(const struct sampler *sampler, struct filter *filter, const struct patch *patch,
		ir_value weight);
void filter_end(const struct sampler *sampler, const struct filter *filter, ir_value rgba[4]);

/* bilinear8.c */

bool bilinear8_applies(const struct sampler *sampler);
/* The factor that takes a sum with all the weight to the range from 0 to 1. */
float bilinear8_scale(const struct sampler *sampler, unsigned int channel);
/* Sums the bytes of each channel, in memory's order, times their shares of @weight. */
void bilinear8_sum(const struct sampler *sampler, const struct patch *patch, ir_value weight,
		   ir_value sums[4]);

/* footprint.c */

/* Does nothing unless the kernel records. */
void footprint_append(const struct sampler *sampler, const struct patch *patch);

static inline ir_value channel_one(const struct sampler *sampler)
{
	return vt_format_is_integer(sampler->key->format) ? ir_int(sampler->ir, 1) :
							    ir_float(sampler->ir, 1);
}

/* Whether either of two conditions holds, where NULL stands for one that never does. */
static inline ir_value either(struct ir *ir, ir_value a, ir_value b)
{
	return a && b ? ir_or(ir, a, b) : a ?: b;
}

/* A variable that holds an integer vector, and starts as @value. */
static inline ir_value vector_variable(struct ir *ir, ir_value value)
{
	ir_value variable = ir_variable(ir, ir->vi32);

	ir_store(ir, variable, ir_splat(ir, ir_as_int(ir, value)));
	return variable;
}

static inline void vector_set(struct ir *ir, ir_value variable, ir_value value)
{
	ir_store(ir, variable, ir_splat(ir, ir_as_int(ir, value)));
}

static inline ir_value vector_get(struct ir *ir, ir_value variable)
{
	return ir_load(ir, ir->vi32, variable);
}

#endif /* VT_TEXTURE_SAMPLER_H */
