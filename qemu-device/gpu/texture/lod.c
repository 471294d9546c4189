// SPDX-License-Identifier: MIT
/* The level of detail. */

#include "gpu/texture/sampler.h"

#define FLOAT_MANTISSA_BITS 23
#define FLOAT_EXPONENT_BIAS 127

/* Past this, no bias brings an explicit level of detail back among the levels. */
#define MAX_EXPLICIT_LOD (2 * VT_MAX_LOD_BIAS)

/*
 * A squared length is never negative, so the greater has the greater bits. Comparing those also
 * makes any NaN the longest, whatever its sign.
 */
static ir_value longer(struct ir *ir, ir_value a, ir_value b)
{
	return ir_umax(ir, a, b);
}

/* The square of the longer of a pixel's two steps, in texels. */
static ir_value scale_from_gradients(const struct sampler *sampler, ir_value gradients[2][3])
{
	struct ir *ir = sampler->ir;
	ir_value lengths[2] = {};

	for (unsigned int step = 0; step < 2; step++) {
		for (unsigned int axis = 0; axis < vt_texture_axes(sampler->key); axis++) {
			ir_value size = ir_i2f(ir, sampler->size[axis]);
			ir_value texels = ir_fmul(ir, gradients[step][axis], size);
			ir_value square = ir_fmul(ir, texels, texels);

			lengths[step] = axis ? ir_fadd(ir, lengths[step], square) : square;
		}
	}
	return longer(ir, lengths[0], lengths[1]);
}

/* The same for two axes, with the four gradients of a quad in its four lanes. */
static ir_value scale_from_quad(const struct sampler *sampler)
{
	struct ir *ir = sampler->ir;
	ir_value s = ir_splat(ir, sampler->coords[0]);
	ir_value t = ir_splat(ir, sampler->coords[1]);
	ir_value size = IR_SHUFFLE(ir, ir_splat(ir, ir_i2f(ir, sampler->size[0])),
				   ir_splat(ir, ir_i2f(ir, sampler->size[1])), 0, 1, 10, 11, 4, 5,
				   14, 15);
	ir_value steps = ir_fsub(ir, IR_SHUFFLE(ir, s, t, 1, 2, 9, 10, 5, 6, 13, 14),
				 IR_SHUFFLE(ir, s, t, 0, 0, 8, 8, 4, 4, 12, 12));
	ir_value texels = ir_fmul(ir, steps, size);
	ir_value squares = ir_fmul(ir, texels, texels);
	ir_value lengths = ir_fadd(ir, squares,
				   IR_SHUFFLE(ir, squares, NULL, 2, 3, 0, 1, 6, 7, 4, 5));

	return longer(ir, lengths, IR_SHUFFLE(ir, lengths, NULL, 1, 0, 3, 2, 5, 4, 7, 6));
}

static ir_value squared_scale(const struct sampler *sampler, ir_value gradients[2][3])
{
	struct ir *ir = sampler->ir;
	enum vtile_texture_type type = sampler->key->type;

	if (sampler->instr->op == VTILE_OP_SAMPLE_GRAD)
		return scale_from_gradients(sampler, gradients);
	if (type == VTILE_TEXTURE_2D || type == VTILE_TEXTURE_2D_ARRAY)
		return scale_from_quad(sampler);
	return IR_SHUFFLE(ir, ir_splat(ir, scale_from_gradients(sampler, gradients)), NULL, 0, 0, 0,
			  0, 4, 4, 4, 4);
}

/*
 * Half the logarithm of a float, plus @bias. Its bits are a logarithm that is straight between
 * powers of two, and log2(1 + m) is within 0.008 of m + 0.3466 m (1 - m).
 */
static ir_value half_log2(struct ir *ir, ir_value bits, ir_value bias)
{
	const uint32_t bulge = (uint32_t)(0.3466 * VT_FRACTION_ONE + 0.5);
	ir_value straight = ir_ushr(ir, bits, ir_int(ir, FLOAT_MANTISSA_BITS - VT_FRACTION_BITS));
	ir_value m = ir_and(ir, straight, ir_int(ir, VT_FRACTION_ONE - 1));
	ir_value arch = ir_mul(ir, m, ir_sub(ir, ir_int(ir, VT_FRACTION_ONE), m));
	ir_value correction = ir_ushr(ir, ir_mul(ir, arch, ir_int(ir, bulge)),
				      ir_int(ir, 2 * VT_FRACTION_BITS));
	ir_value rest = ir_sub(ir, ir_add(ir, bias, bias),
			       ir_int(ir, FLOAT_EXPONENT_BIAS * VT_FRACTION_ONE - 1));

	return ir_ishr(ir, ir_add(ir, ir_add(ir, straight, rest), correction), ir_int(ir, 1));
}

static ir_value to_fixed(struct ir *ir, ir_value lod, float limit)
{
	return ir_round_to_int(ir, ir_fclamp(ir, lod, ir_float(ir, -limit * VT_FRACTION_ONE),
					     ir_float(ir, limit * VT_FRACTION_ONE)));
}

ir_value lod_compute(const struct sampler *sampler, ir_value gradients[2][3])
{
	const struct texture_instruction *instr = sampler->instr;
	struct ir *ir = sampler->ir;
	ir_value one = ir_float(ir, VT_FRACTION_ONE);
	ir_value bias = TEXTURE_FIELD(sampler, lod_bias);

	if (instr->op == VTILE_OP_SAMPLE_LOD)
		return ir_add(ir, to_fixed(ir, ir_fmul(ir, instr->lod, one), MAX_EXPLICIT_LOD),
			      bias);
	if (instr->op == VTILE_OP_SAMPLE_BIAS)
		bias = to_fixed(ir, ir_fadd(ir, ir_fmul(ir, instr->lod, one), ir_i2f(ir, bias)),
				VT_MAX_LOD_BIAS);
	return half_log2(ir, squared_scale(sampler, gradients), bias);
}
