// SPDX-License-Identifier: MIT
/*
 * Linear filtering of formats whose channels are unsigned normalised bytes. The bytes of a row's
 * two texels are widened side by side, so one pmaddwd weighs and adds them for all eight lanes.
 * Nothing is rounded after the weights.
 */

#include "gpu/texture/sampler.h"

/* pmulhrsw takes a factor with this many bits of fraction. */
#define FACTOR_BITS 15

bool bilinear8_applies(const struct sampler *sampler)
{
	return sampler->format->number == VTILE_NUMBER_UNORM && sampler->format->bits[0] == 8 &&
	       !(sampler->key->flags & VTILE_SAMPLER_COMPARE) &&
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

/*
 * A row is two vectors. In each lane the first has channels 0 and 1 of the left texel and then of
 * the right one, and the second has channels 2 and 3.
 */
static void set_row(struct ir *ir, const ir_value row[2], const ir_value texels[2])
{
	for (unsigned int half = 0; half < 2; half++) {
		uint32_t picks[2 * VT_LANES];

		for (unsigned int n = 0; n < ARRAY_SIZE(picks); n++)
			picks[n] = n % 2 * 2 * VT_LANES + n / 2 * 2 + half;
		vector_set(ir, row[half],
			   as_lanes(ir,
				    ir_shuffle(ir, as_words(ir, texels[0]), as_words(ir, texels[1]),
					       picks, ARRAY_SIZE(picks))));
	}
}

static ir_value any_apart(const struct sampler *sampler, const struct patch *patch)
{
	struct ir *ir = sampler->ir;
	ir_value next = ir_add(ir, patch->x.texel[0], ir_int(ir, 1));
	ir_value apart = ir_icmp(ir, LLVMIntNE, next, patch->x.texel[1]);

	return ir_any(ir, either(ir, apart, either(ir, patch->y.outside[0], patch->y.outside[1])));
}

/* Where every right texel follows its left one in memory, one load takes both. */
static void load_rows(const struct sampler *sampler, const struct patch *patch, ir_value rows[2][2])
{
	struct ir *ir = sampler->ir;
	unsigned int bytes = sampler->format->bytes;
	bool pairs = sampler->key->layout == VTILE_LAYOUT_LINEAR && bytes == 4;
	ir_value base = texture_base(sampler, patch->level);
	struct ir_if branch;
	ir_value texels[2];

	if (pairs)
		branch = ir_if(ir, any_apart(sampler, patch));
	for (unsigned int row = 0; row < 2; row++) {
		ir_gather(ir, base, patch->offsets[row][0], bytes, &texels[0]);
		ir_gather(ir, base, patch->offsets[row][1], bytes, &texels[1]);
		set_row(ir, rows[row], texels);
	}
	if (!pairs)
		return;

	ir_else(ir, &branch);
	for (unsigned int row = 0; row < 2; row++) {
		ir_gather(ir, base, patch->offsets[row][0], 2 * bytes, texels);
		set_row(ir, rows[row], texels);
	}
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
	weights[1] = ir_x86(ir, "ssse3.pmul.hr.sw.128", "avx2.pmul.hr.sw", LLVMTypeOf(both), both,
			    as_words(ir, down));
	weights[0] = ir_sub(ir, both, weights[1]);
}

static ir_value widen_bytes(struct ir *ir, ir_value halves, bool odd)
{
	ir_value words = as_words(ir, halves);
	ir_value constant = as_words(ir, ir_splat(ir, ir_int(ir, odd ? 0x00080008 : 0x00ff00ff)));

	return odd ? ir_ushr(ir, words, constant) : ir_and(ir, words, constant);
}

void bilinear8_sum(const struct sampler *sampler, const struct patch *patch, ir_value weight,
		   ir_value sums[4])
{
	struct ir *ir = sampler->ir;
	ir_value rows[2][2], weights[2];

	for (unsigned int n = 0; n < 4; n++)
		rows[n / 2][n % 2] = ir_variable(ir, ir->vi32);
	load_rows(sampler, patch, rows);
	row_weights(ir, patch, weight, weights);

	for (unsigned int channel = 0; channel < 4; channel++) {
		ir_value products[2];

		for (unsigned int row = 0; row < 2; row++) {
			ir_value bytes = widen_bytes(ir, vector_get(ir, rows[row][channel / 2]),
						     channel % 2);

			products[row] = ir_x86(ir, "sse2.pmadd.wd", "avx2.pmadd.wd", ir->vi32,
					       bytes, weights[row]);
		}
		sums[channel] = ir_add(ir, products[0], products[1]);
	}
}
