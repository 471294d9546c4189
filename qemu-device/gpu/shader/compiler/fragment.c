// SPDX-License-Identifier: MIT
/* The probe and colour kernels. */

#include <assert.h>

#include "gpu/shader/compiler/format.h"
#include "gpu/shader/compiler/fragment.h"
#include "gpu/shader/compiler/kernels.h"

/* A step's quads are read as one vector. */
static_assert(STEP_QUADS * sizeof(struct vt_quad) == VT_LANES * sizeof(uint32_t));
static_assert(offsetof(struct vt_quad, x) == 8 && offsetof(struct vt_quad, mask) == 12);

ir_value fragment_covered(struct fragment *f, ir_value sample)
{
	struct ir *ir = f->step.ir;
	ir_value bit = ir_shl(ir, IR_INTS(ir, 1, 2, 4, 8, 1, 2, 4, 8),
			      ir_mul(ir, sample, ir_int(ir, 4)));

	return ir_mask(ir, ir_icmp(ir, LLVMIntEQ, ir_and(ir, f->coverage, bit), bit));
}

/* The step's part of an array that has @size bytes for each quad. */
static ir_value step_items(struct ir *ir, ir_value array, ir_value first, size_t size)
{
	return ir_offset(ir, array, ir_mul(ir, first, ir_int(ir, size)));
}

static void load_quads(struct fragment *f, ir_value first)
{
	struct ir *ir = f->step.ir;
	ir_value arena = IR_FIELD(ir, ir->ptr, f->step.env, struct vt_kernel_env, arena);
	ir_value quads = step_items(ir, FRAGMENT_CALL(f, ptr, quads), first,
				    sizeof(struct vt_quad));
	ir_value both = ir_load(ir, ir->vi32, quads);

	for (unsigned int i = 0; i < STEP_QUADS; i++) {
		f->quads[i] = ir_at(ir, quads, i * sizeof(struct vt_quad));
		f->triangles[i] = ir_offset(
			ir, arena, IR_FIELD(ir, ir->i32, f->quads[i], struct vt_quad, triangle));
	}
	f->position = IR_SHUFFLE(ir, both, NULL, 2, 2, 2, 2, 6, 6, 6, 6);
	f->coverage = IR_SHUFFLE(ir, both, NULL, 3, 3, 3, 3, 7, 7, 7, 7);
}

static void apply_discards(struct fragment *f)
{
	struct ir *ir = f->step.ir;
	ir_value kept = ir_not(ir, step_load(&f->step, f->step.discarded));
	ir_value bits = ir_lane_bits(ir, kept);

	f->coverage = ir_and(ir, f->coverage, kept);
	for (unsigned int i = 0; i < STEP_QUADS; i++) {
		ir_value mask = ir_at(ir, f->quads[i], offsetof(struct vt_quad, mask));
		ir_value samples = ir_mul(ir, ir_bits(ir, bits, 4 * i, 4), ir_int(ir, 0x1111));

		ir_store(ir, mask,
			 ir_and(ir, ir_load(ir, ir->i16, mask),
				ir_cast(ir, LLVMTrunc, samples, ir->i16)));
	}
}

static void store_results(struct fragment *f, ir_value first)
{
	struct step *step = &f->step;
	struct ir *ir = step->ir;

	if (step->info->discards && !step->key->probed)
		apply_discards(f);
	if (step->key->kind == VT_KERNEL_COLOR) {
		/* Packing, and sRGB above all, is a chain of its own. */
		if (ir->stages.count > 1)
			ir_cut(ir);
		for (unsigned int target = 0; target < VTILE_MAX_COLOR_TARGETS; target++)
			fragment_write_target(f, target);
	} else if (step->info->writes_depth) {
		ir_store(ir, step_items(ir, FRAGMENT_CALL(f, ptr, depth), first, 4 * sizeof(float)),
			 ir_splat(ir, step_output(step, VTILE_OUT_DEPTH)));
	}
	if (step->key->record) {
		ir_value counts = FRAGMENT_CALL(f, ptr, instructions);

		ir_store(ir, step_items(ir, counts, first, sizeof(uint32_t)),
			 IR_SHUFFLE(ir, step_load(step, step->executed), NULL, 0, 4));
	}
}

void fragment_kernel(struct ir *ir, const struct vt_kernel_key *key, const struct vt_shader *shader)
{
	struct fragment f = { .call = LLVMGetParam(ir->function, 1) };
	ir_value count, steps, number, first;
	struct ir_for batches;

	step_init(&f.step, ir, key, shader,
		  ir_at(ir, f.call, offsetof(struct vt_fragment_call, bindings)));
	count = ir_binary(ir, LLVMUDiv, FRAGMENT_CALL(&f, i32, count), ir_int(ir, STEP_QUADS));
	batches = ir_for(ir, count, IR_BATCH_STEPS);
	steps = ir_umin(ir, ir_sub(ir, count, batches.index), ir_int(ir, IR_BATCH_STEPS));
	number = ir_add(ir, batches.index, ir_stages_begin(ir, steps));
	first = ir_mul(ir, number, ir_int(ir, STEP_QUADS));
	/* Steps share their scratch memory, and may read what an earlier one wrote to a target. */
	ir->stages.may_cut = !shader->header->scratch && !shader->info.targets_read;
	f.step.number = number;
	f.step.lanes = ir_int(ir, ~0u);
	for (unsigned int target = 0; target < VTILE_MAX_COLOR_TARGETS; target++)
		f.step.outputs_seen |= vt_format_is_integer(key->formats[target]) << target;
	f.step.read_input = fragment_read_input;
	f.step.read_target = fragment_read_target;
	load_quads(&f, first);
	step_build(&f.step);
	store_results(&f, first);
	ir_stages_end(ir);
	ir_endfor(ir, &batches);
}
