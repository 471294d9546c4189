// SPDX-License-Identifier: MIT
/* The polynomials here are minimax fits over the ranges that their comments give. */

#include <math.h>

#include "gpu/shader/compiler/maths.h"
#include "gpu/util.h"

#define MANTISSA_BITS 23
#define EXPONENT_BIAS 127
#define SMALL_BIAS 15
#define INFINITY_BITS 0x7f800000u

/*
 * The product is exact in double precision. Rounding the sum to odd, which takes the error of
 * the addition, keeps the second rounding, to single precision, from going the wrong way.
 */
static ir_value emulate_fma(struct ir *ir, ir_value operands[3])
{
	ir_value zero = LLVMConstInt(ir->i64, 0, false), one = LLVMConstInt(ir->i64, 1, false);
	LLVMTypeRef f64 = LLVMDoubleTypeInContext(ir->context);
	ir_value product, sum, part, error, bits, inexact, overshot;
	LLVMTypeRef words;

	for (unsigned int i = 0; i < 3; i++)
		operands[i] = ir_cast(ir, LLVMFPExt, operands[i], ir_type_like(f64, operands[i]));
	product = ir_fmul(ir, operands[0], operands[1]);
	sum = ir_fadd(ir, product, operands[2]);
	part = ir_fsub(ir, sum, product);
	error = ir_fadd(ir, ir_fsub(ir, product, ir_fsub(ir, sum, part)),
			ir_fsub(ir, operands[2], part));

	/* Products of floats cannot underflow here, so this one has the sign that it should. */
	error = ir_fmul(ir, error, sum);
	words = ir_type_like(ir->i64, sum);
	overshot = ir_fcmp(ir, LLVMRealOLT, error, LLVMConstNull(f64));
	inexact = ir_fcmp(ir, LLVMRealONE, error, LLVMConstNull(f64));
	bits = ir_add(ir, ir_cast(ir, LLVMBitCast, sum, words),
		      ir_cast(ir, LLVMSExt, overshot, words));
	bits = ir_or(ir, bits, ir_select(ir, inexact, one, zero));
	return ir_cast(ir, LLVMFPTrunc, ir_cast(ir, LLVMBitCast, bits, LLVMTypeOf(sum)),
		       ir_type_like(ir->f32, sum));
}

ir_value ir_fma(struct ir *ir, ir_value a, ir_value b, ir_value c)
{
	ir_value operands[] = { ir_as_float(ir, a), ir_as_float(ir, b), ir_as_float(ir, c) };

	return ir->avx2 ? ir_intrinsic(ir, "llvm.fma", operands, 3) : emulate_fma(ir, operands);
}

ir_value ir_polynomial(struct ir *ir, ir_value x, const float *coefficients, unsigned int count)
{
	ir_value sum = ir_float(ir, coefficients[--count]);

	while (count--)
		sum = ir_fma(ir, sum, x, ir_float(ir, coefficients[count]));
	return sum;
}

/* Unlike LLVM's own operations, x86's say what happens to NaN, denormals and overflow. */
static ir_value x86_on_floats(struct ir *ir, const char *sse, const char *avx, LLVMTypeRef type,
			      ir_value a, ir_value b)
{
	ir_value result = ir_x86(ir, sse, avx, type, ir_splat(ir, ir_as_float(ir, a)),
				 b ? ir_splat(ir, ir_as_float(ir, b)) : NULL);

	return ir_is_vector(a) || (b && ir_is_vector(b)) ? result : ir_lane(ir, result, 0);
}

ir_value ir_fmin(struct ir *ir, ir_value a, ir_value b)
{
	return x86_on_floats(ir, "sse.min.ps", "avx.min.ps.256", ir->vf32, a, b);
}

ir_value ir_fmax(struct ir *ir, ir_value a, ir_value b)
{
	return x86_on_floats(ir, "sse.max.ps", "avx.max.ps.256", ir->vf32, a, b);
}

ir_value ir_fclamp(struct ir *ir, ir_value a, ir_value low, ir_value high)
{
	return ir_fmin(ir, ir_fmax(ir, a, low), high);
}

ir_value ir_saturate(struct ir *ir, ir_value a)
{
	return ir_fclamp(ir, a, ir_float(ir, 0), ir_float(ir, 1));
}

static ir_value clamp_keeping_nan(struct ir *ir, ir_value a, float low, float high)
{
	return ir_fmin(ir, ir_float(ir, high), ir_fmax(ir, ir_float(ir, low), a));
}

ir_value ir_plain_nan(struct ir *ir, ir_value a)
{
	return ir_select(ir, ir_fcmp(ir, LLVMRealUNO, a, a), ir_float(ir, NAN), a);
}

ir_value ir_i2f(struct ir *ir, ir_value a)
{
	return ir_cast(ir, LLVMSIToFP, ir_as_int(ir, a), ir_type_like(ir->f32, a));
}

ir_value ir_u2f(struct ir *ir, ir_value a)
{
	return ir_cast(ir, LLVMUIToFP, ir_as_int(ir, a), ir_type_like(ir->f32, a));
}

ir_value ir_trunc_to_int(struct ir *ir, ir_value a)
{
	return x86_on_floats(ir, "sse2.cvttps2dq", "avx.cvtt.ps2dq.256", ir->vi32, a, NULL);
}

ir_value ir_round_to_int(struct ir *ir, ir_value a)
{
	return x86_on_floats(ir, "sse2.cvtps2dq", "avx.cvt.ps2dq.256", ir->vi32, a, NULL);
}

static ir_value at_least(struct ir *ir, ir_value a, float limit)
{
	return ir_mask(ir, ir_fcmp(ir, LLVMRealOGE, a, ir_float(ir, limit)));
}

ir_value ir_f2i(struct ir *ir, ir_value a)
{
	ir_value number = ir_mask(ir, ir_fcmp(ir, LLVMRealORD, a, a));

	return ir_and(ir, ir_xor(ir, ir_trunc_to_int(ir, a), at_least(ir, a, 0x1p31f)), number);
}

ir_value ir_f2u(struct ir *ir, ir_value a)
{
	ir_value low = ir_trunc_to_int(ir, ir_fmax(ir, a, ir_float(ir, 0)));
	ir_value high = ir_trunc_to_int(ir, ir_fsub(ir, a, ir_float(ir, 0x1p31f)));

	high = ir_and(ir, high, ir_ishr(ir, low, ir_int(ir, 31)));
	return ir_or(ir, ir_or(ir, low, high), at_least(ir, a, 0x1p32f));
}

ir_value ir_to_small_float(struct ir *ir, ir_value magnitude, unsigned int mantissa)
{
	const uint32_t rebias = (EXPONENT_BIAS - SMALL_BIAS) << MANTISSA_BITS;
	unsigned int dropped = MANTISSA_BITS - mantissa;
	/* Adding this leaves a denormal's bits, rounded, at the bottom of the sum. */
	ir_value aligner = ir_float(ir, ldexpf(1, (int)dropped + 1 - SMALL_BIAS));
	ir_value denormal = ir_sub(ir, ir_fadd(ir, magnitude, aligner), aligner);
	ir_value odd = ir_bits(ir, magnitude, dropped, 1);
	ir_value rounded = ir_add(ir, magnitude, ir_int(ir, (1u << (dropped - 1)) - 1 - rebias));
	ir_value normal = ir_ushr(ir, ir_add(ir, rounded, odd), ir_int(ir, dropped));
	ir_value nan = ir_or(ir, ir_bits(ir, magnitude, dropped, mantissa),
			     ir_int(ir, 0x3f << (mantissa - 1)));
	ir_value tiny = ir_icmp(ir, LLVMIntSLT, magnitude, ir_float(ir, 0x1p-14f));
	ir_value result = ir_select(ir, tiny, denormal,
				    ir_imin(ir, normal, ir_int(ir, 0x1f << mantissa)));

	return ir_select(ir, ir_icmp(ir, LLVMIntSGT, magnitude, ir_int(ir, INFINITY_BITS)), nan,
			 result);
}

ir_value ir_f2h(struct ir *ir, ir_value a)
{
	ir_value half;

	if (!ir->avx2) {
		half = ir_to_small_float(ir, ir_bits(ir, a, 0, 31), 10);
		return ir_or(ir, half, ir_shl(ir, ir_bits(ir, a, 31, 1), ir_int(ir, 15)));
	}
	half = ir_cast(ir, LLVMFPTrunc, ir_as_float(ir, a),
		       ir_type_like(LLVMHalfTypeInContext(ir->context), a));
	half = ir_cast(ir, LLVMBitCast, half, ir_type_like(ir->i16, a));
	return ir_cast(ir, LLVMZExt, half, ir_type_like(ir->i32, a));
}

static ir_value emulate_h2f(struct ir *ir, ir_value a)
{
	const uint32_t rebias = (EXPONENT_BIAS - SMALL_BIAS) << MANTISSA_BITS;
	ir_value magnitude = ir_bits(ir, a, 0, 15);
	ir_value moved = ir_shl(ir, magnitude, ir_int(ir, 13));
	ir_value denormal = ir_fmul(ir, ir_i2f(ir, magnitude), ir_float(ir, 0x1p-24f));
	ir_value nan = ir_icmp(ir, LLVMIntSGT, magnitude, ir_int(ir, 0x7c00));
	ir_value special = ir_select(ir, nan, ir_float(ir, NAN), ir_float(ir, INFINITY));
	ir_value result = ir_select(ir, ir_icmp(ir, LLVMIntSLT, magnitude, ir_int(ir, 0x7c00)),
				    ir_add(ir, moved, ir_int(ir, rebias)),
				    ir_or(ir, moved, special));

	result = ir_select(ir, ir_icmp(ir, LLVMIntSLT, magnitude, ir_int(ir, 0x400)), denormal,
			   result);
	return ir_or(ir, result, ir_shl(ir, ir_bits(ir, a, 15, 1), ir_int(ir, 31)));
}

ir_value ir_h2f(struct ir *ir, ir_value a)
{
	ir_value half;

	if (!ir->avx2)
		return ir_as_float(ir, emulate_h2f(ir, a));
	half = ir_cast(ir, LLVMTrunc, ir_as_int(ir, a), ir_type_like(ir->i16, a));
	half = ir_cast(ir, LLVMBitCast, half, ir_type_like(LLVMHalfTypeInContext(ir->context), a));
	return ir_cast(ir, LLVMFPExt, half, ir_type_like(ir->f32, a));
}

ir_value ir_exp2(struct ir *ir, ir_value a)
{
	/* 2^x for 0 <= x < 1 */
	static const float fit[] = {
		1, 0.693151295f, 0.240164444f, 0.0557999201f, 0.00901702419f, 0.00186713238f
	};
	/* At these limits the scale is zero and infinity. */
	ir_value x = clamp_keeping_nan(ir, a, -EXPONENT_BIAS, EXPONENT_BIAS + 1);
	ir_value whole = ir_floor(ir, x);
	ir_value exponent = ir_add(ir, ir_trunc_to_int(ir, whole), ir_int(ir, EXPONENT_BIAS));

	return ir_fmul(ir, ir_polynomial(ir, ir_fsub(ir, x, whole), fit, ARRAY_SIZE(fit)),
		       ir_shl(ir, exponent, ir_int(ir, MANTISSA_BITS)));
}

ir_value ir_log2(struct ir *ir, ir_value a)
{
	/* log2(1 + x) / x for sqrt(1/2) <= 1 + x < sqrt(2) */
	static const float fit[] = { 1.44269478f,  -0.721357167f, 0.480939418f, -0.360087126f,
				     0.286707997f, -0.250070572f, 0.236886799f, -0.145735517f };
	ir_value start = ir_float(ir, (float)M_SQRT1_2), zero = ir_float(ir, 0);
	ir_value above = ir_sub(ir, a, start);
	ir_value exponent = ir_i2f(ir, ir_ishr(ir, above, ir_int(ir, MANTISSA_BITS)));
	ir_value x = ir_fsub(ir, ir_add(ir, ir_bits(ir, above, 0, MANTISSA_BITS), start),
			     ir_float(ir, 1));
	ir_value result = ir_fma(ir, ir_polynomial(ir, x, fit, ARRAY_SIZE(fit)), x, exponent);

	result = ir_select(ir, ir_fcmp(ir, LLVMRealOLT, a, ir_float(ir, INFINITY)), result, a);
	result = ir_select(ir, ir_fcmp(ir, LLVMRealOEQ, a, zero), ir_float(ir, -INFINITY), result);
	return ir_as_float(ir, ir_or(ir, result, ir_mask(ir, ir_fcmp(ir, LLVMRealOLT, a, zero))));
}

/* Takes the nearest multiple of pi from @a. The sign bit of @flip is set if it is an odd one. */
static ir_value reduce_angle(struct ir *ir, ir_value a, ir_value *flip)
{
	ir_value aligner = ir_float(ir, 0x1.8p23f);
	ir_value aligned = ir_fma(ir, a, ir_float(ir, (float)M_1_PI), aligner);
	ir_value turns = ir_fsub(ir, aligned, aligner);

	*flip = ir_shl(ir, aligned, ir_int(ir, 31));
	a = ir_fma(ir, turns, ir_float(ir, (float)-M_PI), a);
	return ir_fma(ir, turns, ir_float(ir, (float)((float)M_PI - M_PI)), a);
}

ir_value ir_sin(struct ir *ir, ir_value a)
{
	/* sin(x) / x in x^2, for |x| <= pi / 2 */
	static const float fit[] = { 1, -0.166666567f, 0.00833300781f, -0.000198059293f,
				     2.59853709e-06f };
	ir_value flip, x = reduce_angle(ir, a, &flip);
	ir_value result = ir_polynomial(ir, ir_fmul(ir, x, x), fit, ARRAY_SIZE(fit));

	return clamp_keeping_nan(ir, ir_xor(ir, ir_fmul(ir, result, x), flip), -1, 1);
}

ir_value ir_cos(struct ir *ir, ir_value a)
{
	/* cos(x) in x^2, for |x| <= pi / 2 */
	static const float fit[] = { 1, -0.499999285f, 0.0416639112f, -0.00138552778f,
				     2.31787872e-05f };
	ir_value flip, x = reduce_angle(ir, a, &flip);
	ir_value result = ir_polynomial(ir, ir_fmul(ir, x, x), fit, ARRAY_SIZE(fit));

	return clamp_keeping_nan(ir, ir_xor(ir, result, flip), -1, 1);
}

ir_value ir_ddx(struct ir *ir, ir_value a)
{
	if (!ir_is_vector(a))
		return ir_fsub(ir, a, a);
	return ir_fsub(ir, IR_SHUFFLE(ir, a, NULL, 1, 1, 3, 3, 5, 5, 7, 7),
		       IR_SHUFFLE(ir, a, NULL, 0, 0, 2, 2, 4, 4, 6, 6));
}

ir_value ir_ddy(struct ir *ir, ir_value a)
{
	if (!ir_is_vector(a))
		return ir_fsub(ir, a, a);
	return ir_fsub(ir, IR_SHUFFLE(ir, a, NULL, 2, 3, 2, 3, 6, 7, 6, 7),
		       IR_SHUFFLE(ir, a, NULL, 0, 1, 0, 1, 4, 5, 4, 5));
}
