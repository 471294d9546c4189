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

static ir_value element_numbers(struct vertex *v, unsigned int slot, ir_value attribute)
{
	struct ir *ir = v->step.ir;
	ir_value divisor;

	if (!(v->step.key->instanced >> slot & 1))
		return load_words(v, CALL_FIELD(v, ptr, ids));
	divisor = IR_FIELD(ir, ir->i32, attribute, struct vt_attribute, divisor);
	return ir_add(ir, CALL_FIELD(v, i32, base_instance),
		      ir_binary(ir, LLVMUDiv, load_words(v, CALL_FIELD(v, ptr, instances)),
				ir_umax(ir, divisor, ir_int(ir, 1))));
}

static void fetch_words(struct vertex *v, unsigned int slot, ir_value words[4])
{
	static const uint32_t zeros[4];
	enum vtile_format format = v->step.key->formats[slot];
	struct ir *ir = v->step.ir;
	ir_value attribute = ir_at(ir, CALL_FIELD(v, ptr, attributes),
				   slot * sizeof(struct vt_attribute));
	ir_value elements = IR_FIELD(ir, ir->i32, attribute, struct vt_attribute, elements);
	ir_value stride = IR_FIELD(ir, ir->i32, attribute, struct vt_attribute, stride);
	ir_value base = ir_select(ir, ir_icmp(ir, LLVMIntEQ, elements, ir_int(ir, 0)),
				  ir_table(ir, "zeros", zeros, sizeof(zeros)),
				  IR_FIELD(ir, ir->ptr, attribute, struct vt_attribute, data));
	ir_value numbers = element_numbers(v, slot, attribute);
	ir_value valid = ir_mask(ir, ir_icmp(ir, LLVMIntULT, numbers, elements));

	ir_gather(ir, base, ir_and(ir, ir_mul(ir, numbers, stride), valid),
		  vtile_format_info(format)->bytes, words);
	for (unsigned int i = 0; i < vt_format_words(format); i++)
		words[i] = ir_and(ir, words[i], valid);
}

static void fetch_attribute(struct vertex *v, unsigned int slot, ir_value values[4])
{
	enum vtile_format format = v->step.key->formats[slot];
	bool is_signed = vtile_format_info(format)->number == VTILE_NUMBER_SINT;
	struct ir *ir = v->step.ir;
	ir_value words[4] = { 0 };

	if (format != VTILE_FORMAT_NONE)
		fetch_words(v, slot, words);
	format_unpack(ir, format, words, values);
	if (!format_is_integer(format) || !(v->step.key->scaled >> slot & 1))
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
	step_build(&v.step);
	store_outputs(&v);
	ir_endfor(ir, &steps);
}
