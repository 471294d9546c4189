/* SPDX-License-Identifier: MIT */
#ifndef VT_COMPILER_STEP_H
#define VT_COMPILER_STEP_H

/* Translates a shader into the code for one step of a kernel. */

#include "gpu/shader/cache.h"
#include "gpu/shader/compiler/analysis.h"
#include "gpu/shader/compiler/ir.h"

struct step {
	struct ir *ir;
	const struct vt_kernel_key *key;
	const struct vtile_shader_header *shader;
	const struct vtile_shader_info *info;
	ir_value env, bindings;

	/* The stage sets these between step_init() and step_build(). */
	ir_value number; /* of the step in the call */
	ir_value lanes; /* a mask of those that run */
	uint16_t outputs_seen; /* see analyse() */
	/* Fills inputs[@input] and perhaps others. Never called inside an if or a loop. */
	void (*read_input)(struct step *step, unsigned int input, bool seen);
	void (*read_target)(struct step *step, unsigned int target, ir_value rgba[4]);

	ir_value inputs[VTILE_IN_COUNT];
	ir_value registers[ALL_REGISTERS];

	/* Variables, each a vector. */
	ir_value active; /* a mask of the lanes that run the current instruction */
	ir_value discarded; /* a mask */
	ir_value executed; /* with key.record, the instructions counted for each lane */
};

void step_init(struct step *step, struct ir *ir, const struct vt_kernel_key *key,
	       const struct vt_shader *shader, ir_value bindings);
/* Builds the shader at the current place. Its results are left in @step. */
void step_build(struct step *step);

static inline ir_value step_output(const struct step *step, unsigned int output)
{
	return step->registers[OUTPUT_REGISTER(output)];
}

static inline ir_value step_load(const struct step *step, ir_value variable)
{
	return ir_load(step->ir, step->ir->vi32, variable);
}

/* instruction.c */
ir_value step_source(struct step *step, const struct vtile_instruction *instr, unsigned int n);
/* Builds an instruction that does not control flow, without writing its @results. */
void step_execute(struct step *step, const struct vtile_instruction *instr, ir_value results[4]);
/* Whether those are floats that may be any NaN. */
bool step_makes_nans(const struct step *step, const struct vtile_instruction *instr);

/* access.c */
ir_value step_constant(struct step *step, unsigned int slot, uint32_t word);
ir_value step_load_buffer(struct step *step, unsigned int slot, ir_value index);
void step_store_buffer(struct step *step, unsigned int slot, ir_value index, ir_value value);
void step_clear_scratch(struct step *step);
ir_value step_load_scratch(struct step *step, ir_value index);
void step_store_scratch(struct step *step, ir_value index, ir_value value);

#endif /* VT_COMPILER_STEP_H */
