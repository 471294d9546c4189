// SPDX-License-Identifier: MIT
/* The vertex kernel: attribute fetch, the shader and its outputs. */

#include "gpu/shader/compiler/format.h"
#include "gpu/shader/compiler/kernels.h"
#include "gpu/shader/compiler/maths.h"
#include "gpu/shader/compiler/step.h"
#include "gpu/util.h"

#define VARYING_SIZE (4 * sizeof(float))

#define CALL_FIELD(v, type, member) \
	IR_FIELD((v)->step.ir, (v)->step.ir->type, (v)->call, struct vt_vertex_call, member)

struct vertex {
	struct step step;
	ir_value call;
	ir_value first; /* the step's first vertex */
	ir_value instanced[VTILE_MAX_ATTRIBUTES]
			  [4]; /* variables that hold such attributes' words */
};

/* The step's part of an array that has a word for each vertex. */
static ir_value step_words(struct vertex *v, ir_value array)
{
	struct ir *ir = v->step.ir;

	return ir_offset(ir, array, ir_mul(ir, v->first, ir_int(ir, sizeof(uint32_t))));
}

static ir_value load_words(struct vertex *v, ir_value array)
{
	return ir_load_fixed(v->step.ir, v->step.ir->vi32, step_words(v, array));
}

#define ATTRIBUTE_FIELD(v, slot, type, member)                                                   \
	IR_FIELD((v)->step.ir, (v)->step.ir->type, find_attribute(v, slot), struct vt_attribute, \
		 member)

static ir_value find_attribute(struct vertex *v, unsigned int slot)
{
	return ir_at(v->step.ir, CALL_FIELD(v, ptr, attributes),
		     slot * sizeof(struct vt_attribute));
}

/* With a scalar for @numbers, the words are scalars too. */
static void fetch_elements(struct vertex *v, unsigned int slot, ir_value numbers, ir_value words[4])
{
	static const uint32_t zeros[4];
	unsigned int bytes = vtile_format_info(v->step.key->formats[slot])->bytes;
	ir_value elements = ATTRIBUTE_FIELD(v, slot, i32, elements);
	struct ir *ir = v->step.ir;
	ir_value valid = ir_icmp(ir, LLVMIntULT, numbers, elements);
	ir_value offsets = ir_mul(ir, numbers, ATTRIBUTE_FIELD(v, slot, i32, stride));
	ir_value base = ATTRIBUTE_FIELD(v, slot, ptr, data);
	ir_value nothing = ir_table(ir, "zeros", zeros, sizeof(zeros));

	if (!ir_is_vector(numbers)) {
		base = ir_select(ir, valid, ir_offset(ir, base, offsets), nothing);
		for (unsigned int at = 0; at < bytes; at += 4) {
			LLVMTypeRef piece = LLVMIntTypeInContext(ir->context,
								 8 * MIN(bytes - at, 4));

			words[at / 4] = ir_cast(ir, LLVMZExt,
						ir_load_fixed(ir, piece, ir_at(ir, base, at)),
						ir->i32);
		}
		return;
	}

	valid = ir_mask(ir, valid);
	base = ir_select(ir, ir_icmp(ir, LLVMIntEQ, elements, ir_int(ir, 0)), nothing, base);
	ir_gather(ir, base, ir_and(ir, offsets, valid), bytes, words);
	for (unsigned int at = 0; at < bytes; at += 4)
		words[at / 4] = ir_and(ir, words[at / 4], valid);
}

static void fetch_for_instance(struct vertex *v, unsigned int slot, ir_value instance,
			       ir_value lanes)
{
	struct ir *ir = v->step.ir;
	ir_value divisor = ir_umax(ir, ATTRIBUTE_FIELD(v, slot, i32, divisor), ir_int(ir, 1));
	ir_value number = ir_binary(ir, LLVMUDiv, instance, divisor), words[4];

	fetch_elements(v, slot, ir_add(ir, number, CALL_FIELD(v, i32, base_instance)), words);
	for (unsigned int i = 0; i < vt_format_words(v->step.key->formats[slot]); i++) {
		ir_value variable = v->instanced[slot][i];

		ir_store(ir, variable,
			 ir_select(ir, lanes, words[i], step_load(&v->step, variable)));
	}
}

/* A step seldom spans instances, so each round serves all the lanes of one from scalar loads. */
static void fetch_instanced(struct vertex *v, uint16_t slots)
{
	ir_value array = step_words(v, CALL_FIELD(v, ptr, instances));
	struct ir *ir = v->step.ir;
	ir_value waiting = ir_variable_from(ir, v->step.lanes), first, instance, served;
	LLVMBasicBlockRef round = ir_block(ir);

	for_each_bit(slot, slots) {
		for (unsigned int i = 0; i < 4; i++)
			v->instanced[slot][i] = ir_variable_from(ir, ir_int(ir, 0));
	}
	LLVMBuildBr(ir->builder, round);
	ir_enter(ir, round);

	first = ir_first_lane(ir, step_load(&v->step, waiting));
	instance = ir_load(ir, ir->i32,
			   ir_offset(ir, array, ir_mul(ir, first, ir_int(ir, sizeof(uint32_t)))));
	served = ir_mask(ir, ir_icmp(ir, LLVMIntEQ, ir_load(ir, ir->vi32, array), instance));
	for_each_bit(slot, slots) {
		if (v->step.key->formats[slot] != VTILE_FORMAT_NONE)
			fetch_for_instance(v, slot, instance, served);
	}
	ir_store(ir, waiting, ir_and(ir, step_load(&v->step, waiting), ir_not(ir, served)));
	ir_leave_if(ir, ir_any(ir, step_load(&v->step, waiting)), round);
}

static void fetch_attribute(struct vertex *v, unsigned int slot, ir_value values[4])
{
	enum vtile_format format = v->step.key->formats[slot];
	bool is_signed = vtile_format_info(format)->number == VTILE_NUMBER_SINT;
	struct ir *ir = v->step.ir;
	ir_value words[4] = { 0 };

	if (v->step.key->instanced >> slot & 1) {
		for (unsigned int i = 0; i < 4; i++)
			words[i] = step_load(&v->step, v->instanced[slot][i]);
	} else if (format != VTILE_FORMAT_NONE) {
		fetch_elements(v, slot, load_words(v, CALL_FIELD(v, ptr, ids)), words);
	}
	format_unpack(ir, format, words, values);
	if (!vt_format_is_integer(format) || !(v->step.key->scaled >> slot & 1))
		return;
	for (unsigned int i = 0; i < 4; i++)
		values[i] = is_signed ? ir_i2f(ir, values[i]) : ir_u2f(ir, values[i]);
}

static void read_input(struct step *step, unsigned int input, bool seen)
{
	struct vertex *v = container_of(step, struct vertex, step);

	if (input == VTILE_IN_VERTEX_ID)
		step->inputs[input] = load_words(v, CALL_FIELD(v, ptr, ids));
	else if (input == VTILE_IN_INSTANCE_ID)
		step->inputs[input] = load_words(v, CALL_FIELD(v, ptr, instances));
	else
		fetch_attribute(v, input / 4, &step->inputs[input & ~3u]);
}

static void store_varyings(struct vertex *v)
{
	struct ir *ir = v->step.ir;
	size_t stride = __builtin_popcount(v->step.key->varyings) * VARYING_SIZE;
	ir_value next = ir_offset(ir, CALL_FIELD(v, ptr, varyings),
				  ir_mul(ir, v->first, ir_int(ir, stride)));

	for_each_bit(varying, v->step.key->varyings) {
		ir_value rows[4];

		for (unsigned int i = 0; i < 4; i++)
			rows[i] = ir_as_float(ir, step_output(&v->step, 4 * varying + i));
		ir_transpose(ir, rows);
		for (unsigned int lane = 0; lane < VT_LANES; lane++)
			ir_store(ir, ir_at(ir, next, lane * stride),
				 ir_half(ir, rows[lane % 4], lane / 4));
		next = ir_at(ir, next, VARYING_SIZE);
	}
}

static void store_outputs(struct vertex *v)
{
	struct ir *ir = v->step.ir;
	ir_value arrays = ir_at(ir, v->call, offsetof(struct vt_vertex_call, position));

	for (unsigned int i = 0; i < 4; i++) {
		ir_value array = ir_load_fixed(ir, ir->ptr, ir_at(ir, arrays, i * sizeof(float *)));

		ir_store(ir, step_words(v, array),
			 ir_splat(ir, step_output(&v->step, VTILE_OUT_POSITION + i)));
	}
	store_varyings(v);
	if (v->step.key->record)
		ir_store(ir, step_words(v, CALL_FIELD(v, ptr, instructions)),
			 step_load(&v->step, v->step.executed));
}

void vertex_kernel(struct ir *ir, const struct vt_kernel_key *key, const struct vt_shader *shader)
{
	struct vertex v = { .call = LLVMGetParam(ir->function, 1) };
	ir_value count = IR_FIELD(ir, ir->i32, v.call, struct vt_vertex_call, count);
	struct ir_for steps = ir_for(ir, count, VT_LANES);
	ir_value lane_numbers = IR_INTS(ir, 0, 1, 2, 3, 4, 5, 6, 7);

	v.first = steps.index;
	step_init(&v.step, ir, key, shader,
		  ir_at(ir, v.call, offsetof(struct vt_vertex_call, bindings)));
	v.step.number = ir_binary(ir, LLVMUDiv, v.first, ir_int(ir, VT_LANES));
	v.step.lanes = ir_mask(ir,
			       ir_icmp(ir, LLVMIntSLT, lane_numbers, ir_sub(ir, count, v.first)));
	v.step.outputs_seen = key->varyings; /* they may be flat */
	v.step.read_input = read_input;
	if (key->instanced & shader->info.inputs)
		fetch_instanced(&v, key->instanced & shader->info.inputs);
	step_build(&v.step);
	store_outputs(&v);
	ir_endfor(ir, &steps);
}
