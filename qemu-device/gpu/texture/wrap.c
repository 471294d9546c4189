// SPDX-License-Identifier: MIT
/*
 * From a coordinate to the texels on one axis. Each mode ends in an integer operation that keeps
 * any value within the level, so that safety never rests on the arithmetic before it.
 */

#include "gpu/texture/sampler.h"

/* Far enough outside that no offset reaches back in, and small enough for fixed point. */
#define FAR_OUTSIDE 16.0f

static bool is_masked(const struct sampler *sampler, unsigned int axis)
{
	return sampler->key->traits & VT_TRAIT_MASKED(axis);
}

static ir_value fract(struct ir *ir, ir_value a)
{
	return ir_fsub(ir, a, ir_floor(ir, a));
}

/* An equivalent coordinate near the image. */
static ir_value reduce(const struct sampler *sampler, unsigned int axis)
{
	struct ir *ir = sampler->ir;
	ir_value coord = sampler->coords[axis];

	switch (sampler->key->wrap[axis]) {
	case VTILE_WRAP_REPEAT:
		return is_masked(sampler, axis) ? coord : fract(ir, coord);
	case VTILE_WRAP_MIRRORED_REPEAT:
		coord = fract(ir, ir_fmul(ir, coord, ir_float(ir, 0.5f)));
		return ir_fadd(ir, coord, coord);
	default:
		return ir_fclamp(ir, coord, ir_float(ir, -FAR_OUTSIDE), ir_float(ir, FAR_OUTSIDE));
	}
}

static ir_value modulo(struct ir *ir, ir_value texel, ir_value period)
{
	ir_value centre = ir_fadd(ir, ir_i2f(ir, texel), ir_float(ir, 0.5f));
	ir_value laps = ir_trunc_to_int(ir, ir_floor(ir, ir_fdiv(ir, centre, ir_i2f(ir, period))));

	return ir_sub(ir, texel, ir_mul(ir, laps, period));
}

/* The modes that repeat expect a texel at most one step outside their period. */
static ir_value add_offset(const struct sampler *sampler, unsigned int axis, ir_value texel,
			   ir_value size)
{
	struct ir *ir = sampler->ir;
	int offset = sampler->instr->offset[axis];
	enum vtile_wrap wrap = sampler->key->wrap[axis];

	if (!offset || sampler->key->type == VTILE_TEXTURE_CUBE)
		return texel;

	texel = ir_add(ir, texel, ir_int(ir, offset));
	if (wrap == VTILE_WRAP_REPEAT && !is_masked(sampler, axis))
		return modulo(ir, texel, size);
	if (wrap == VTILE_WRAP_MIRRORED_REPEAT)
		return modulo(ir, texel, ir_add(ir, size, size));
	return texel;
}

static ir_value wrap_texel(const struct sampler *sampler, unsigned int axis, ir_value texel,
			   ir_value last)
{
	struct ir *ir = sampler->ir;
	ir_value zero = ir_int(ir, 0);
	ir_value mirrored;

	switch (sampler->key->wrap[axis]) {
	case VTILE_WRAP_REPEAT:
		return is_masked(sampler, axis) ? ir_and(ir, texel, last) :
						  ir_umin(ir, texel, last);
	case VTILE_WRAP_MIRRORED_REPEAT:
		mirrored = ir_sub(ir, ir_add(ir, ir_add(ir, last, last), ir_int(ir, 1)), texel);
		return ir_imax(ir, ir_imin(ir, texel, mirrored), zero);
	case VTILE_WRAP_MIRROR_CLAMP_TO_EDGE:
		return ir_imin(ir, ir_imax(ir, texel, ir_not(ir, texel)), last);
	default:
		return ir_imin(ir, ir_imax(ir, texel, zero), last);
	}
}

/* Rounds to the sub-texel grid, so that a sample meant for a texel's centre reads only that. */
static ir_value first_of_two(struct ir *ir, ir_value coord, ir_value size, ir_value *fraction)
{
	ir_value steps = ir_i2f(ir, ir_shl(ir, size, ir_int(ir, VT_FRACTION_BITS)));
	ir_value position = ir_sub(ir, ir_round_to_int(ir, ir_fmul(ir, coord, steps)),
				   ir_int(ir, VT_FRACTION_ONE / 2));

	*fraction = ir_and(ir, position, ir_int(ir, VT_FRACTION_ONE - 1));
	return ir_ishr(ir, position, ir_int(ir, VT_FRACTION_BITS));
}

struct span wrap_span(const struct sampler *sampler, const struct level *level, unsigned int axis,
		      enum vtile_filter filter)
{
	struct ir *ir = sampler->ir;
	enum vtile_wrap wrap = sampler->key->wrap[axis];
	ir_value size = level->size[axis];
	ir_value last = ir_sub(ir, size, ir_int(ir, 1));
	ir_value coord = reduce(sampler, axis);
	struct span span = {};
	ir_value texels[2];

	if (filter == VTILE_FILTER_LINEAR)
		texels[0] = first_of_two(ir, coord, size, &span.fraction);
	else
		texels[0] = ir_trunc_to_int(ir, ir_floor(ir, ir_fmul(ir, coord, ir_i2f(ir, size))));
	texels[0] = add_offset(sampler, axis, texels[0], size);
	texels[1] = ir_add(ir, texels[0], ir_int(ir, 1));
	if (wrap == VTILE_WRAP_REPEAT && !is_masked(sampler, axis))
		texels[1] = ir_and(ir, texels[1],
				   ir_mask(ir, ir_icmp(ir, LLVMIntSGT, size, texels[1])));

	for (unsigned int n = 0; n < 2; n++) {
		ir_value texel = texels[filter == VTILE_FILTER_LINEAR ? n : 0];

		span.texel[n] = wrap_texel(sampler, axis, texel, last);
		if (wrap == VTILE_WRAP_CLAMP_TO_BORDER ||
		    (sampler->key->flags & VTILE_SAMPLER_SEAMLESS_CUBE))
			span.outside[n] = ir_icmp(ir, LLVMIntNE, span.texel[n], texel);
	}
	return span;
}
