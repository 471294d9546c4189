// SPDX-License-Identifier: MIT

#include <math.h>

#include "isa_reference.h"
#include "kernel_lab.h"

bool reference_has(enum vtile_op op)
{
	return op <= VTILE_OP_H2F;
}

float reference_small_float(uint32_t bits, unsigned int mantissa)
{
	int exponent = (int)(bits >> mantissa);
	float fraction = (float)(bits & ((1u << mantissa) - 1)) / (float)(1u << mantissa);

	if (exponent == 31)
		return fraction ? NAN : INFINITY;
	return exponent ? ldexpf(1 + fraction, exponent - 15) : ldexpf(fraction, -14);
}

uint32_t reference_to_small_float(float magnitude, unsigned int mantissa)
{
	int exponent;

	if (isnan(magnitude))
		return 0x3fu << (mantissa - 1);
	if (magnitude >= 0x1p16f)
		return 0x1fu << mantissa;
	exponent = magnitude < 0x1p-14f ? -14 : ilogbf(magnitude);
	return ((uint32_t)(exponent + 14) << mantissa) +
	       (uint32_t)rintf(ldexpf(magnitude, (int)mantissa - exponent));
}

static float half_to_float(uint32_t bits)
{
	return copysignf(reference_small_float(bits & 0x7fff, 10), bits & 0x8000 ? -1 : 1);
}

static float flushed(uint32_t bits)
{
	return as_float(bits & 0x7f800000 ? bits : bits & 0x80000000);
}

/* clang-format off */
static float float_op(enum vtile_op op, uint32_t bits, float a, float b, float c)
{
	switch (op) {
	case VTILE_OP_FADD:	return a + b;
	case VTILE_OP_FSUB:	return a - b;
	case VTILE_OP_FMUL:	return a * b;
	case VTILE_OP_FDIV:	return a / b;
	case VTILE_OP_FMA:	return fmaf(a, b, c);
	case VTILE_OP_FMIN:	return a < b ? a : b;
	case VTILE_OP_FMAX:	return a > b ? a : b;
	case VTILE_OP_FNEG:	return as_float(bits ^ 0x80000000);
	case VTILE_OP_FABS:	return as_float(bits & 0x7fffffff);
	case VTILE_OP_FLOOR:	return floorf(a);
	case VTILE_OP_CEIL:	return ceilf(a);
	case VTILE_OP_TRUNC:	return truncf(a);
	case VTILE_OP_ROUND:	return rintf(a);
	case VTILE_OP_FRACT:	return a - floorf(a);
	case VTILE_OP_RCP:	return 1 / a;
	case VTILE_OP_RSQ:	return 1 / sqrtf(a);
	case VTILE_OP_SQRT:	return sqrtf(a);
	case VTILE_OP_EXP2:	return (float)exp2((double)a);
	case VTILE_OP_LOG2:	return (float)log2((double)a);
	case VTILE_OP_SIN:	return (float)sin((double)a);
	case VTILE_OP_COS:	return (float)cos((double)a);
	case VTILE_OP_I2F:	return (float)(int32_t)bits;
	case VTILE_OP_U2F:	return (float)bits;
	default:		return half_to_float(bits);
	}
}

uint32_t reference_op(enum vtile_op op, uint32_t a, uint32_t b, uint32_t c)
{
	int32_t signed_a = (int32_t)a, signed_b = (int32_t)b;
	float x = flushed(a), y = flushed(b);
	double wide = isnan(x) ? 0 : x;

	switch (op) {
	case VTILE_OP_MOV:	return a;
	case VTILE_OP_SELECT:	return a ? b : c;
	case VTILE_OP_FEQ:	return -(x == y);
	case VTILE_OP_FNE:	return -(x != y);
	case VTILE_OP_FLT:	return -(x < y);
	case VTILE_OP_FGE:	return -(x >= y);
	case VTILE_OP_IADD:	return a + b;
	case VTILE_OP_ISUB:	return a - b;
	case VTILE_OP_IMUL:	return a * b;
	case VTILE_OP_IMULH:	return (int64_t)signed_a * signed_b >> 32;
	case VTILE_OP_UMULH:	return (uint64_t)a * b >> 32;
	case VTILE_OP_IMIN:	return MIN(signed_a, signed_b);
	case VTILE_OP_IMAX:	return MAX(signed_a, signed_b);
	case VTILE_OP_UMIN:	return MIN(a, b);
	case VTILE_OP_UMAX:	return MAX(a, b);
	case VTILE_OP_AND:	return a & b;
	case VTILE_OP_OR:	return a | b;
	case VTILE_OP_XOR:	return a ^ b;
	case VTILE_OP_NOT:	return ~a;
	case VTILE_OP_SHL:	return a << b % 32;
	case VTILE_OP_ISHR:	return signed_a >> b % 32;
	case VTILE_OP_USHR:	return a >> b % 32;
	case VTILE_OP_IEQ:	return -(a == b);
	case VTILE_OP_INE:	return -(a != b);
	case VTILE_OP_ILT:	return -(signed_a < signed_b);
	case VTILE_OP_IGE:	return -(signed_a >= signed_b);
	case VTILE_OP_ULT:	return -(a < b);
	case VTILE_OP_UGE:	return -(a >= b);
	case VTILE_OP_F2I:	return (int32_t)CLAMP(wide, INT32_MIN, INT32_MAX);
	case VTILE_OP_F2U:	return (uint32_t)CLAMP(wide, 0, UINT32_MAX);
	case VTILE_OP_F2H:	return reference_to_small_float(fabsf(x), 10) | (a >> 31) << 15;
	default:		return as_bits(float_op(op, a, x, y, flushed(c)));
	}
}
/* clang-format on */

static double decode(enum vtile_number number, uint32_t field, unsigned int bits, int shared)
{
	double range = ldexp(1, (int)bits), unorm = field / (range - 1);
	double with_sign = field < range / 2 ? field : field - range;

	switch (number) {
	case VTILE_NUMBER_UNORM:
		return unorm;
	case VTILE_NUMBER_SNORM:
		return fmax(with_sign / (range / 2 - 1), -1);
	case VTILE_NUMBER_UINT:
		return field;
	case VTILE_NUMBER_SINT:
		return with_sign;
	case VTILE_NUMBER_SRGB:
		return unorm <= 0.04045 ? unorm / 12.92 : pow((unorm + 0.055) / 1.055, 2.4);
	case VTILE_NUMBER_SHARED_EXP:
		return ldexp(field / range, shared - 15);
	default:
		if (bits == 32)
			return as_float(field);
		return bits == 16 ? half_to_float(field) : reference_small_float(field, bits - 5);
	}
}

void reference_unpack(enum vtile_format format, const void *texel, double rgba[4])
{
	const struct vtile_format_info *info = vtile_format_info(format);
	unsigned __int128 rest = 0;
	int shared;

	memcpy(&rest, texel, info->bytes);
	shared = (int)(rest >> 27 & 31);
	for (unsigned int i = 0; i < 4; i++) {
		bool linear = i == 3 && info->number == VTILE_NUMBER_SRGB;
		unsigned int bits = info->bits[i];
		uint32_t field = rest & ((1ull << bits) - 1);
		double *channel = &rgba[info->flags & VTILE_FORMAT_BGR && i < 3 ? 2 - i : i];

		*channel = bits ? decode(linear ? VTILE_NUMBER_UNORM : info->number, field, bits,
					 shared) :
				  i == 3;
		rest >>= bits;
	}
}
