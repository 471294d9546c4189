// SPDX-License-Identifier: MIT
/* Reads the texels of patches, and sums them by weight. */

#include <math.h>

#include "gpu/texture/sampler.h"

static const LLVMRealPredicate comparisons[VTILE_COMPARE_COUNT] = {
	[VTILE_COMPARE_NEVER] = LLVMRealPredicateFalse,
	[VTILE_COMPARE_LESS] = LLVMRealOLT,
	[VTILE_COMPARE_EQUAL] = LLVMRealOEQ,
	[VTILE_COMPARE_LEQUAL] = LLVMRealOLE,
	[VTILE_COMPARE_GREATER] = LLVMRealOGT,
	[VTILE_COMPARE_NOTEQUAL] = LLVMRealUNE,
	[VTILE_COMPARE_GEQUAL] = LLVMRealOGE,
	[VTILE_COMPARE_ALWAYS] = LLVMRealPredicateTrue,
};

static bool compares(const struct sampler *sampler)
{
	return sampler->key->flags & VTILE_SAMPLER_COMPARE;
}

/* The channels that are filtered; the others are constant. */
static unsigned int channel_count(const struct sampler *sampler)
{
	unsigned int count = 1;

	while (!compares(sampler) && count < 4 && sampler->format->bits[count])
		count++;
	return count;
}

static bool may_be_infinite(const struct sampler *sampler)
{
	return !compares(sampler) && (sampler->format->number == VTILE_NUMBER_FLOAT ||
				      vt_texture_has_border(sampler->key));
}

void weight_split(struct ir *ir, ir_value weight, ir_value fraction, ir_value parts[2])
{
	if (weight == ir_int(ir, WEIGHT_ONE)) {
		parts[1] = ir_shl(ir, fraction, ir_int(ir, WEIGHT_BITS - VT_FRACTION_BITS));
	} else {
		ir_value rounded = ir_add(ir, ir_mul(ir, weight, fraction),
					  ir_int(ir, VT_FRACTION_ONE / 2));

		parts[1] = ir_ushr(ir, rounded, ir_int(ir, VT_FRACTION_BITS));
	}
	parts[0] = ir_sub(ir, weight, parts[1]);
}

static ir_value compare_texel(const struct sampler *sampler, ir_value texel)
{
	struct ir *ir = sampler->ir;
	ir_value reference = sampler->instr->coords[3];
	ir_value passes;

	if (sampler->format->number == VTILE_NUMBER_UNORM)
		reference = ir_saturate(ir, reference);
	passes = ir_fcmp(ir, comparisons[sampler->key->compare], reference, texel);
	return ir_and(ir, ir_mask(ir, passes), ir_float(ir, 1));
}

static void read_texel(const struct sampler *sampler, const struct patch *patch, unsigned int row,
		       unsigned int column, ir_value rgba[4])
{
	struct ir *ir = sampler->ir;

	format_load(ir, sampler->key->format, texture_base(sampler, patch->level),
		    patch->offsets[row][column], rgba);

	if (vt_texture_has_border(sampler->key)) {
		ir_value border = ir_at(ir, sampler->instr->texture,
					offsetof(struct vt_texture, border));
		ir_value outside =
			either(ir, patch->outside,
			       either(ir, patch->x.outside[column], patch->y.outside[row]));

		for (unsigned int channel = 0; channel < channel_count(sampler); channel++) {
			ir_value value = ir_load_fixed(ir, ir->f32,
						       ir_at(ir, border, channel * sizeof(float)));

			rgba[channel] = ir_select(ir, outside, value, rgba[channel]);
		}
	}
	if (compares(sampler))
		rgba[0] = compare_texel(sampler, rgba[0]);
}

static void add_texel(const struct sampler *sampler, struct filter *filter, const ir_value rgba[4],
		      ir_value weight)
{
	struct ir *ir = sampler->ir;
	ir_value share = ir_fmul(ir, ir_i2f(ir, weight), ir_float(ir, 1.0f / WEIGHT_ONE));
	ir_value unused = ir_icmp(ir, LLVMIntEQ, weight, ir_int(ir, 0));

	for (unsigned int channel = 0; channel < channel_count(sampler); channel++) {
		ir_value term = filter->weighted ? ir_fmul(ir, rgba[channel], share) :
						   rgba[channel];

		/* Adding -0 changes no bit, whereas infinity times no weight would be NaN. */
		if (filter->weighted && may_be_infinite(sampler))
			term = ir_select(ir, unused, ir_float(ir, -0.0f), term);
		if (!filter->empty)
			term = ir_fadd(ir, vector_get(ir, filter->sum[channel]), term);
		vector_set(ir, filter->sum[channel], term);
	}
	filter->empty = false;
}

static void add_unpacked(const struct sampler *sampler, struct filter *filter,
			 const struct patch *patch, ir_value weight)
{
	ir_value columns[2] = { weight };

	if (patch->side == 2)
		weight_split(sampler->ir, weight, patch->x.fraction, columns);

	for (unsigned int column = 0; column < patch->side; column++) {
		ir_value rows[2] = { weight };

		if (patch->side == 2)
			weight_split(sampler->ir, columns[column], patch->y.fraction, rows);
		for (unsigned int row = 0; row < patch->side; row++) {
			ir_value rgba[4];

			read_texel(sampler, patch, row, column, rgba);
			add_texel(sampler, filter, rgba, rows[row]);
		}
	}
}

static void add_packed(const struct sampler *sampler, struct filter *filter,
		       const struct patch *patch, ir_value weight)
{
	struct ir *ir = sampler->ir;
	bool bgr = sampler->format->flags & VTILE_FORMAT_BGR;
	ir_value sums[4];

	bilinear8_sum(sampler, patch, weight, sums);
	for (unsigned int channel = 0; channel < channel_count(sampler); channel++) {
		ir_value term = sums[bgr && channel < 3 ? 2 - channel : channel];

		if (!filter->empty)
			term = ir_add(ir, vector_get(ir, filter->sum[channel]), term);
		vector_set(ir, filter->sum[channel], term);
	}
	filter->empty = false;
}

struct filter filter_begin(const struct sampler *sampler, enum vtile_filter kind, bool two_levels)
{
	struct filter filter = {
		.packed = kind == VTILE_FILTER_LINEAR && bilinear8_applies(sampler),
		.weighted = kind == VTILE_FILTER_LINEAR || two_levels,
		.empty = true,
	};

	for (unsigned int channel = 0; channel < ARRAY_SIZE(filter.sum); channel++)
		filter.sum[channel] = ir_variable(sampler->ir, sampler->ir->vi32);
	return filter;
}

void filter_add(const struct sampler *sampler, struct filter *filter, const struct patch *patch,
		ir_value weight)
{
	if (filter->packed)
		add_packed(sampler, filter, patch, weight);
	else
		add_unpacked(sampler, filter, patch, weight);
}

void filter_end(const struct sampler *sampler, const struct filter *filter, ir_value rgba[4])
{
	struct ir *ir = sampler->ir;

	rgba[1] = ir_int(ir, 0);
	rgba[2] = ir_int(ir, 0);
	rgba[3] = channel_one(sampler);

	for (unsigned int channel = 0; channel < channel_count(sampler); channel++) {
		ir_value sum = vector_get(ir, filter->sum[channel]);

		if (filter->packed)
			sum = ir_fmul(ir, ir_i2f(ir, sum),
				      ir_float(ir, bilinear8_scale(sampler, channel)));
		/* Which of two NaNs a sum keeps depends on how the compiler orders them. */
		if (filter->weighted && may_be_infinite(sampler))
			sum = ir_select(ir, ir_fcmp(ir, LLVMRealUNO, sum, sum), ir_float(ir, NAN),
					sum);
		rgba[channel] = sum;
	}
}
