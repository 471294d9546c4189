// SPDX-License-Identifier: MIT
/* Tells the model which texels an instruction read. */

#include <assert.h>

#include "gpu/shader/compiler/footprint.h"
#include "gpu/texture/sampler.h"

#define FIELD(footprint, member) ir_at(ir, footprint, offsetof(struct vt_footprint, member))

static_assert(VT_FOOTPRINT_LANES == VT_LANES, "a footprint holds one step");

/* Where one texel of a span is the border, it has been clamped onto the other. */
static ir_value reading_lanes(const struct sampler *sampler, const struct patch *patch)
{
	struct ir *ir = sampler->ir;
	const struct span *spans[] = { &patch->x, &patch->y };
	ir_value border = patch->outside;

	if (!vt_texture_has_border(sampler->key))
		return patch->lanes;

	for (unsigned int axis = 0; axis < ARRAY_SIZE(spans); axis++) {
		const ir_value *outside = spans[axis]->outside;

		if (outside[0])
			border = either(ir, border, ir_and(ir, outside[0], outside[1]));
	}
	return border ? ir_and(ir, patch->lanes, ir_not(ir, ir_mask(ir, border))) : patch->lanes;
}

static ir_value corner(struct ir *ir, const struct patch *patch, unsigned int n)
{
	return ir_splat(ir, ir_or(ir, patch->x.texel[n],
				  ir_shl(ir, patch->y.texel[n], ir_int(ir, 16))));
}

static ir_value image(struct ir *ir, const struct patch *patch)
{
	ir_value number = patch->level->number;

	if (patch->layer)
		number = ir_or(ir, number, ir_shl(ir, patch->layer, ir_int(ir, 4)));
	return ir_cast(ir, LLVMTrunc, ir_splat(ir, number), LLVMVectorType(ir->i16, VT_LANES));
}

void footprint_append(const struct sampler *sampler, const struct patch *patch)
{
	const struct texture_instruction *instr = sampler->instr;
	struct ir *ir = sampler->ir;
	ir_value footprint, lanes;

	if (!instr->record)
		return;

	footprint = footprint_next(ir, instr->env);
	lanes = ir_lane_bits(ir, reading_lanes(sampler, patch));
	ir_store(ir, FIELD(footprint, first), corner(ir, patch, 0));
	ir_store(ir, FIELD(footprint, second), corner(ir, patch, 1));
	ir_store(ir, FIELD(footprint, image), image(ir, patch));
	ir_store(ir, FIELD(footprint, step), instr->step);
	ir_store(ir, FIELD(footprint, slot), LLVMConstInt(ir->i8, instr->slot, false));
	ir_store(ir, FIELD(footprint, lanes), ir_cast(ir, LLVMTrunc, lanes, ir->i8));
}
