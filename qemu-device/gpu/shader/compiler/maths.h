/* SPDX-License-Identifier: MIT */
#ifndef VT_COMPILER_MATHS_H
#define VT_COMPILER_MATHS_H

/* Floating-point functions that give the same bits with and without AVX2. */

#include "gpu/shader/compiler/ir.h"

/* Rounded once. One instruction with AVX2, and dozens without. */
ir_value ir_fma(struct ir *ir, ir_value a, ir_value b, ir_value c);

/* A polynomial in @x, with @coefficients from the constant term up. */
ir_value ir_polynomial(struct ir *ir, ir_value x, const float *coefficients, unsigned int count);

/* These two give @b if either is NaN, so a clamp turns NaN into @low. */
ir_value ir_fmin(struct ir *ir, ir_value a, ir_value b);
ir_value ir_fmax(struct ir *ir, ir_value a, ir_value b);
ir_value ir_fclamp(struct ir *ir, ir_value a, ir_value low, ir_value high);
ir_value ir_saturate(struct ir *ir, ir_value a);

/* Turns every NaN into the same one. */
ir_value ir_plain_nan(struct ir *ir, ir_value a);

ir_value ir_i2f(struct ir *ir, ir_value a);
ir_value ir_u2f(struct ir *ir, ir_value a);
/* One instruction each; INT32_MIN for NaN and for values out of range. */
ir_value ir_trunc_to_int(struct ir *ir, ir_value a);
ir_value ir_round_to_int(struct ir *ir, ir_value a);
/* As the instructions of the same names. */
ir_value ir_f2i(struct ir *ir, ir_value a);
ir_value ir_f2u(struct ir *ir, ir_value a);
ir_value ir_f2h(struct ir *ir, ir_value a);
ir_value ir_h2f(struct ir *ir, ir_value a);
ir_value ir_exp2(struct ir *ir, ir_value a);
ir_value ir_log2(struct ir *ir, ir_value a);
ir_value ir_sin(struct ir *ir, ir_value a);
ir_value ir_cos(struct ir *ir, ir_value a);
ir_value ir_ddx(struct ir *ir, ir_value a);
ir_value ir_ddy(struct ir *ir, ir_value a);

/* Converts a positive float to one with 5 bits of exponent and @mantissa bits below them. */
ir_value ir_to_small_float(struct ir *ir, ir_value magnitude, unsigned int mantissa);

#endif /* VT_COMPILER_MATHS_H */
