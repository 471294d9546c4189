// SPDX-License-Identifier: MIT
/* Buffers and scratch memory. A lane whose index is out of range is steered to a safe place. */

#include "gpu/shader/compiler/footprint.h"
#include "gpu/shader/compiler/step.h"

/* Scratch memory holds a vector for each word. */
#define SCRATCH_ROW (VT_LANES * sizeof(uint32_t))

/* One access for each lane. The offset is 0 where it is not valid. */
struct access {
	ir_value base, offsets;
	ir_value valid; /* a mask */
};

static struct access check_access(struct ir *ir, ir_value base, ir_value index, ir_value limit,
				  unsigned int stride)
{
	ir_value valid = ir_mask(ir, ir_icmp(ir, LLVMIntULT, index, limit));

	return (struct access){ base, ir_and(ir, ir_mul(ir, index, ir_int(ir, stride)), valid),
				valid };
}

static ir_value find_buffer(struct step *step, unsigned int slot)
{
	struct ir *ir = step->ir;
	ir_value buffers = IR_FIELD(ir, ir->ptr, step->bindings, struct vt_bindings, buffers);

	return ir_at(ir, buffers, slot * sizeof(struct vt_buffer));
}

static struct access access_buffer(struct step *step, unsigned int slot, ir_value index)
{
	ir_value buffer = find_buffer(step, slot);
	struct ir *ir = step->ir;

	return check_access(ir, IR_FIELD(ir, ir->ptr, buffer, struct vt_buffer, data), index,
			    IR_FIELD(ir, ir->i32, buffer, struct vt_buffer, words),
			    sizeof(uint32_t));
}

/* Four neighbours share one check of their bounds, which keeps the prologue short. */
ir_value step_constant(struct step *step, unsigned int slot, uint32_t word)
{
	ir_value buffer = find_buffer(step, slot), data, words;
	struct ir *ir = step->ir;
	uint32_t first = word & ~3u;

	if (step->info->buffers_stored >> slot & 1)
		return step_load_buffer(step, slot, ir_int(ir, word));
	data = IR_FIELD(ir, ir->ptr, buffer, struct vt_buffer, data);
	words = IR_FIELD(ir, ir->i32, buffer, struct vt_buffer, words);
	words = ir_load_prefix(ir, ir_at(ir, data, first * sizeof(uint32_t)),
			       ir_sub(ir, words, ir_int(ir, first)));
	return ir_lane(ir, words, word - first);
}

/* Unlike ir_gather(), this sees what the kernel has stored. */
static ir_value gather_written(struct ir *ir, ir_value base, ir_value offsets)
{
	ir_value lanes[VT_LANES], words = LLVMGetPoison(ir->vi32);

	ir_lanes(ir, offsets, lanes);
	for (unsigned int i = 0; i < VT_LANES; i++) {
		ir_value word = ir_load(ir, ir->i32, ir_offset(ir, base, lanes[i]));

		words = LLVMBuildInsertElement(ir->builder, words, word, ir_int(ir, i), "");
	}
	return words;
}

/* Lanes store in order, and those that must not store write to the stack instead. */
static void scatter(struct ir *ir, const struct access *access, ir_value value)
{
	ir_value offsets[VT_LANES], words[VT_LANES], bits = ir_lane_bits(ir, access->valid);
	ir_value sink = ir_variable(ir, ir->i32);

	ir_lanes(ir, access->offsets, offsets);
	ir_lanes(ir, value, words);
	for (unsigned int i = 0; i < VT_LANES; i++) {
		ir_value stores = ir_icmp(ir, LLVMIntNE, ir_bits(ir, bits, i, 1), ir_int(ir, 0));
		ir_value pointer = ir_offset(ir, access->base, offsets[i]);

		ir_store(ir, ir_select(ir, stores, pointer, sink), words[i]);
	}
}

ir_value step_load_buffer(struct step *step, unsigned int slot, ir_value index)
{
	struct access access = access_buffer(step, slot, index);
	bool written = step->info->buffers_stored >> slot & 1;
	struct ir *ir = step->ir;
	ir_value word;

	if (!ir_is_vector(index)) {
		ir_value pointer = ir_offset(ir, access.base, access.offsets);

		word = written ? ir_load(ir, ir->i32, pointer) :
				 ir_load_fixed(ir, ir->i32, pointer);
	} else if (written) {
		word = gather_written(ir, access.base, access.offsets);
	} else {
		ir_gather(ir, access.base, access.offsets, sizeof(uint32_t), &word);
	}
	return ir_and(ir, word, access.valid);
}

void step_store_buffer(struct step *step, unsigned int slot, ir_value index, ir_value value)
{
	struct access access = access_buffer(step, slot, index);
	struct ir *ir = step->ir;

	access.valid = ir_and(ir, access.valid, step_load(step, step->active));
	scatter(ir, &access, value);
	if (step->key->record)
		footprint_store(ir, step->env, step->number, slot, access.valid, index);
}

static ir_value scratch_base(struct step *step)
{
	return IR_FIELD(step->ir, step->ir->ptr, step->env, struct vt_kernel_env, scratch);
}

static struct access access_scratch(struct step *step, ir_value index)
{
	struct ir *ir = step->ir;
	struct access access = check_access(ir, scratch_base(step), index,
					    ir_int(ir, step->shader->scratch), SCRATCH_ROW);

	if (ir_is_vector(index))
		access.offsets = ir_or(ir, access.offsets,
				       IR_INTS(ir, 0, 4, 8, 12, 16, 20, 24, 28));
	return access;
}

void step_clear_scratch(struct step *step)
{
	struct ir *ir = step->ir;
	struct ir_for row;

	if (!step->shader->scratch)
		return;
	row = ir_for(ir, ir_int(ir, step->shader->scratch * SCRATCH_ROW), SCRATCH_ROW);
	ir_store(ir, ir_offset(ir, scratch_base(step), row.index), LLVMConstNull(ir->vi32));
	ir_endfor(ir, &row);
}

ir_value step_load_scratch(struct step *step, ir_value index)
{
	struct access access = access_scratch(step, index);
	struct ir *ir = step->ir;
	ir_value words = ir_is_vector(index) ?
				 gather_written(ir, access.base, access.offsets) :
				 ir_load(ir, ir->vi32, ir_offset(ir, access.base, access.offsets));

	return ir_and(ir, words, access.valid);
}

void step_store_scratch(struct step *step, ir_value index, ir_value value)
{
	struct access access = access_scratch(step, index);
	struct ir *ir = step->ir;
	ir_value row;

	access.valid = ir_and(ir, access.valid, step_load(step, step->active));
	if (ir_is_vector(index)) {
		scatter(ir, &access, value);
		return;
	}
	row = ir_offset(ir, access.base, access.offsets);
	ir_store(ir, row, ir_select(ir, access.valid, value, ir_load(ir, ir->vi32, row)));
}
