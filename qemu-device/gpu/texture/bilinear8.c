// SPDX-License-Identifier: MIT
/*
 * Linear filtering of formats whose channels are UNORM or sRGB bytes. The bytes of a row's
 * two texels are widened side by side, so one pmaddwd weighs and adds them for all eight lanes.
 * Nothing is rounded after the weights.
 */

#include "gpu/texture/sampler.h"

/* pmulhrsw takes a factor with this many bits of fraction. */
#define FACTOR_BITS 15

/* A decoded sRGB channel is scaled so that the straight part of its curve is exact. */
#define SRGB_SLOPE 9
#define SRGB_LAST_STRAIGHT 10
#define SRGB_WHITE 29651 /* 255 * 12.92 * SRGB_SLOPE */

static bool is_srgb(const struct sampler *sampler, unsigned int channel)
{
	return sampler->format->number == VTILE_NUMBER_SRGB && channel < 3;
}

float bilinear8_scale(const struct sampler *sampler, unsigned int channel)
{
	return 1.0f / (is_srgb(sampler, channel) ? SRGB_WHITE : UINT8_MAX) / WEIGHT_ONE;
}

bool bilinear8_applies(const struct sampler *sampler)
{
	enum vtile_number number = sampler->format->number;

	return (number == VTILE_NUMBER_UNORM || number == VTILE_NUMBER_SRGB) &&
	       sampler->format->bits[0] == 8 && !(sampler->key->flags & VTILE_SAMPLER_COMPARE) &&
	       !vt_texture_has_border(sampler->key);
}

static ir_value as_words(struct ir *ir, ir_value value)
{
	return ir_cast(ir, LLVMBitCast, value, LLVMVectorType(ir->i16, 2 * VT_LANES));
}

static ir_value as_lanes(struct ir *ir, ir_value value)
{
	return ir_cast(ir, LLVMBitCast, value, ir->vi32);
}

static ir_value word(struct ir *ir, int value)
{
	return LLVMConstInt(ir->i16, (uint16_t)value, false);
}

static ir_value scale_words(struct ir *ir, ir_value words, ir_value factors)
{
	return ir_x86(ir, "ssse3.pmul.hr.sw.128", "avx2.pmul.hr.sw", LLVMTypeOf(words), words,
		      factors);
}

/* The even words of @even and the odd words of @odd. */
static ir_value blend_words(struct ir *ir, ir_value even, ir_value odd)
{
	return as_lanes(ir, IR_SHUFFLE(ir, as_words(ir, even), as_words(ir, odd), 0, 17, 2, 19, 4,
				       21, 6, 23, 8, 25, 10, 27, 12, 29, 14, 31));
}

/*
 * A row is two variables. In each lane the first has channels 0 and 1 of the left texel and then
 * of the right one, and the second has channels 2 and 3.
 */
static void load_row(const struct sampler *sampler, ir_value base, const ir_value offsets[2],
		     const ir_value row[2])
{
	struct ir *ir = sampler->ir;
	ir_value half = ir_int(ir, 16);
	ir_value left, right;

	ir_gather(ir, base, offsets[0], sampler->format->bytes, &left);
	ir_gather(ir, base, offsets[1], sampler->format->bytes, &right);
	vector_set(ir, row[0], blend_words(ir, left, ir_shl(ir, right, half)));
	vector_set(ir, row[1], blend_words(ir, ir_ushr(ir, left, half), right));
}

/* The same with half the loads, if every right texel follows its left one in memory. */
static void load_adjacent_row(struct ir *ir, ir_value base, ir_value offsets, const ir_value row[2])
{
	ir_value pairs[2];

	ir_gather_pairs(ir, base, offsets, pairs);
	for (unsigned int n = 0; n < 2; n++)
		pairs[n] = as_lanes(ir, IR_SHUFFLE(ir, as_words(ir, pairs[n]), NULL, 0, 2, 4, 6, 1,
						   3, 5, 7, 8, 10, 12, 14, 9, 11, 13, 15));
	vector_set(ir, row[0], IR_SHUFFLE(ir, pairs[0], pairs[1], 0, 1, 8, 9, 4, 5, 12, 13));
	vector_set(ir, row[1], IR_SHUFFLE(ir, pairs[0], pairs[1], 2, 3, 10, 11, 6, 7, 14, 15));
}

static ir_value any_apart(const struct sampler *sampler, const struct patch *patch)
{
	struct ir *ir = sampler->ir;
	ir_value next = ir_add(ir, patch->x.texel[0], ir_int(ir, 1));
	ir_value apart = ir_icmp(ir, LLVMIntNE, next, patch->x.texel[1]);

	return ir_any(ir, either(ir, apart, either(ir, patch->y.outside[0], patch->y.outside[1])));
}

static void load_rows(const struct sampler *sampler, const struct patch *patch, ir_value rows[2][2])
{
	struct ir *ir = sampler->ir;
	bool pairs = sampler->key->layout == VTILE_LAYOUT_LINEAR && sampler->format->bytes == 4;
	ir_value base = texture_base(sampler, patch->level);
	struct ir_if branch;

	if (pairs)
		branch = ir_if(ir, any_apart(sampler, patch));
	for (unsigned int row = 0; row < 2; row++)
		load_row(sampler, base, patch->offsets[row], rows[row]);
	if (!pairs)
		return;

	ir_else(ir, &branch);
	for (unsigned int row = 0; row < 2; row++)
		load_adjacent_row(ir, base, patch->offsets[row][0], rows[row]);
	ir_endif(ir, &branch);
}

/* For each row, the weights of its left and right texels in the halves of a lane. */
static void row_weights(struct ir *ir, const struct patch *patch, ir_value weight,
			ir_value weights[2])
{
	const uint32_t to_both_halves = 0x10001u << (FACTOR_BITS - VT_FRACTION_BITS);
	ir_value down = ir_splat(ir, ir_mul(ir, patch->y.fraction, ir_int(ir, to_both_halves)));
	ir_value columns[2], both;

	weight_split(ir, weight, patch->x.fraction, columns);
	both = as_words(
		ir, ir_splat(ir, ir_or(ir, columns[0], ir_shl(ir, columns[1], ir_int(ir, 16)))));
	weights[1] = scale_words(ir, both, as_words(ir, down));
	weights[0] = ir_sub(ir, both, weights[1]);
}

static ir_value widen_bytes(struct ir *ir, ir_value halves, bool odd)
{
	ir_value words = as_words(ir, halves);

	if (odd)
		return ir_ushr(ir, words, word(ir, 8));
	return ir_and(ir, words, word(ir, UINT8_MAX));
}

/*
 * The straight part, plus a minimax fit of what the curve adds to it. Encoded again, the result is
 * within 0.06 of the code that it came from, and white is exact.
 */
static ir_value decode_srgb(struct ir *ir, ir_value codes)
{
	static const int16_t fit[] = { 3372, -10386, 19835, 17441, 0 };
	ir_value beyond = IR_INTRINSIC(ir, "llvm.usub.sat", codes, word(ir, SRGB_LAST_STRAIGHT));
	ir_value x = ir_shl(ir, beyond, word(ir, FACTOR_BITS - 8));
	ir_value curve = as_words(ir, ir_splat(ir, ir_int(ir, 0x10001u * fit[0])));

	for (size_t n = 1; n < ARRAY_SIZE(fit); n++)
		curve = ir_add(ir, scale_words(ir, curve, x), word(ir, fit[n]));
	return ir_add(ir, scale_words(ir, curve, x), ir_mul(ir, codes, word(ir, SRGB_SLOPE)));
}

void bilinear8_sum(const struct sampler *sampler, const struct patch *patch, ir_value weight,
		   ir_value sums[4])
{
	struct ir *ir = sampler->ir;
	ir_value rows[2][2], weights[2];

	for (unsigned int n = 0; n < 4; n++)
		rows[n / 2][n % 2] = ir_variable(ir, ir->vi32);
	row_weights(ir, patch, weight, weights);
	load_rows(sampler, patch, rows);

	for (unsigned int channel = 0; channel < 4; channel++) {
		ir_value products[2];

		for (unsigned int row = 0; row < 2; row++) {
			ir_value bytes = widen_bytes(ir, vector_get(ir, rows[row][channel / 2]),
						     channel % 2);

			if (is_srgb(sampler, channel))
				bytes = decode_srgb(ir, bytes);
			products[row] = ir_x86(ir, "sse2.pmadd.wd", "avx2.pmadd.wd", ir->vi32,
					       bytes, weights[row]);
		}
		sums[channel] = ir_add(ir, products[0], products[1]);
	}
}
