// SPDX-License-Identifier: MIT
/* The blend equations. */

#include "gpu/shader/compiler/fragment.h"
#include "gpu/shader/compiler/maths.h"

#define ALPHA 3

struct blend_colors {
	ir_value src[4], constant[4];
	const ir_value *dst;
};

static ir_value clamp_to_format(struct ir *ir, enum vtile_format format, ir_value value)
{
	switch (vtile_format_info(format)->number) {
	case VTILE_NUMBER_FLOAT:
		return value;
	case VTILE_NUMBER_SNORM:
		return ir_fclamp(ir, value, ir_float(ir, -1), ir_float(ir, 1));
	default:
		return ir_saturate(ir, value);
	}
}

static ir_value one_minus(struct ir *ir, ir_value value)
{
	return ir_fsub(ir, ir_float(ir, 1), value);
}

static ir_value factor_value(struct ir *ir, const struct blend_colors *colors,
			     enum vtile_blend_factor factor, unsigned int channel)
{
	switch (factor) {
	case VTILE_FACTOR_SRC_COLOR:
		return colors->src[channel];
	case VTILE_FACTOR_SRC_ALPHA:
		return colors->src[ALPHA];
	case VTILE_FACTOR_DST_COLOR:
		return colors->dst[channel];
	case VTILE_FACTOR_DST_ALPHA:
		return colors->dst[ALPHA];
	case VTILE_FACTOR_CONSTANT_COLOR:
		return colors->constant[channel];
	case VTILE_FACTOR_CONSTANT_ALPHA:
		return colors->constant[ALPHA];
	case VTILE_FACTOR_SRC_ALPHA_SATURATE:
		if (channel == ALPHA)
			return ir_float(ir, 1);
		return ir_fmin(ir, colors->src[ALPHA], one_minus(ir, colors->dst[ALPHA]));
	default:
		/* Each ONE_MINUS factor follows the one that it inverts. */
		return one_minus(ir, factor_value(ir, colors, factor - 1, channel));
	}
}

/* The factor ZERO gives 0 even for infinity or NaN. */
static ir_value term(struct ir *ir, const struct blend_colors *colors,
		     enum vtile_blend_factor factor, unsigned int channel, ir_value value)
{
	if (factor == VTILE_FACTOR_ZERO)
		return ir_float(ir, 0);
	if (factor == VTILE_FACTOR_ONE)
		return value;
	return ir_fmul(ir, value, factor_value(ir, colors, factor, channel));
}

static ir_value blend_channel(struct ir *ir, const struct blend_colors *colors,
			      struct vtile_blend_equation equation, unsigned int channel)
{
	ir_value src = term(ir, colors, equation.src, channel, colors->src[channel]);
	ir_value dst = term(ir, colors, equation.dst, channel, colors->dst[channel]);

	switch (equation.op) {
	case VTILE_BLEND_ADD:
		return ir_fadd(ir, src, dst);
	case VTILE_BLEND_SUBTRACT:
		return ir_fsub(ir, src, dst);
	case VTILE_BLEND_REVERSE_SUBTRACT:
		return ir_fsub(ir, dst, src);
	case VTILE_BLEND_MIN:
		return ir_fmin(ir, colors->src[channel], colors->dst[channel]);
	default:
		return ir_fmax(ir, colors->src[channel], colors->dst[channel]);
	}
}

void fragment_blend(struct fragment *f, unsigned int target, ir_value color[4],
		    const ir_value stored[4])
{
	const struct vtile_blend_target *blend = &f->step.key->blend[target];
	enum vtile_format format = f->step.key->formats[target];
	struct blend_colors colors = { .dst = stored };
	struct ir *ir = f->step.ir;

	for (unsigned int i = 0; i < 4; i++) {
		size_t offset = offsetof(struct vt_fragment_call, blend_constant) +
				i * sizeof(float);
		ir_value constant = ir_load_fixed(ir, ir->f32, ir_at(ir, f->call, offset));

		colors.src[i] = clamp_to_format(ir, format, color[i]);
		colors.constant[i] = clamp_to_format(ir, format, constant);
	}
	for (unsigned int i = 0; i < 4; i++)
		color[i] = blend_channel(ir, &colors, i == ALPHA ? blend->alpha : blend->color, i);
}
