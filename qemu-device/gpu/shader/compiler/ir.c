// SPDX-License-Identifier: MIT
/* Values and pure operations. */

#include <stdio.h>
#include <string.h>

#include "gpu/shader/compiler/ir.h"

#define MAX_OPERANDS 3
#define MAX_ELEMENTS 32

static LLVMTypeRef type_for_letter(const struct ir *ir, char letter)
{
	return letter == 'p' ? ir->ptr : ir->i32;
}

void ir_init(struct ir *ir, bool avx2, const char *signature)
{
	LLVMContextRef context = LLVMContextCreate();
	unsigned int count = strlen(signature);
	LLVMTypeRef parameters[MAX_OPERANDS];
	LLVMBasicBlockRef body;

	LLVMContextSetDiscardValueNames(context, true);
	*ir = (struct ir){
		.context = context,
		.module = LLVMModuleCreateWithNameInContext("kernel", context),
		.builder = LLVMCreateBuilderInContext(context),
		.hoister = LLVMCreateBuilderInContext(context),
		.avx2 = avx2,
		.i8 = LLVMInt8TypeInContext(context),
		.i16 = LLVMInt16TypeInContext(context),
		.i32 = LLVMInt32TypeInContext(context),
		.i64 = LLVMInt64TypeInContext(context),
		.f32 = LLVMFloatTypeInContext(context),
		.ptr = LLVMPointerTypeInContext(context, 0),
	};
	ir->vi32 = LLVMVectorType(ir->i32, VT_LANES);
	ir->vf32 = LLVMVectorType(ir->f32, VT_LANES);

	for (unsigned int i = 0; i < count; i++)
		parameters[i] = type_for_letter(ir, signature[i]);
	ir->function = LLVMAddFunction(ir->module, "kernel",
				       LLVMFunctionType(LLVMVoidTypeInContext(context), parameters,
							count, false));

	ir->prologue = ir_block(ir);
	body = ir_block(ir);
	ir_enter(ir, ir->prologue);
	LLVMPositionBuilderBefore(ir->hoister, LLVMBuildBr(ir->builder, body));
	ir_enter(ir, body);
}

void ir_destroy(struct ir *ir)
{
	LLVMDisposeBuilder(ir->hoister);
	LLVMDisposeBuilder(ir->builder);
	LLVMContextDispose(ir->context);
}

LLVMBuilderRef ir_builder_for(struct ir *ir, const ir_value *operands, unsigned int count)
{
	for (unsigned int i = 0; i < count; i++) {
		if (LLVMIsAInstruction(operands[i]) &&
		    LLVMGetInstructionParent(operands[i]) != ir->prologue)
			return ir->builder;
	}
	return ir->hoister;
}

ir_value ir_int(struct ir *ir, uint32_t value)
{
	return LLVMConstInt(ir->i32, value, false);
}

ir_value ir_float(struct ir *ir, float value)
{
	return LLVMConstReal(ir->f32, value);
}

static ir_value int_vector(struct ir *ir, const uint32_t *values, unsigned int count)
{
	ir_value elements[MAX_ELEMENTS];

	for (unsigned int i = 0; i < count; i++)
		elements[i] = ir_int(ir, values[i]);
	return LLVMConstVector(elements, count);
}

ir_value ir_ints(struct ir *ir, const uint32_t values[VT_LANES])
{
	return int_vector(ir, values, VT_LANES);
}

bool ir_is_vector(ir_value value)
{
	return LLVMGetTypeKind(LLVMTypeOf(value)) == LLVMVectorTypeKind;
}

static unsigned int length_of(ir_value vector)
{
	return LLVMGetVectorSize(LLVMTypeOf(vector));
}

static LLVMTypeRef element_of(ir_value value)
{
	return ir_is_vector(value) ? LLVMGetElementType(LLVMTypeOf(value)) : LLVMTypeOf(value);
}

LLVMTypeRef ir_type_like(LLVMTypeRef element, ir_value like)
{
	return ir_is_vector(like) ? LLVMVectorType(element, length_of(like)) : element;
}

static ir_value splat_to(struct ir *ir, ir_value value, unsigned int length)
{
	static const uint32_t first[MAX_ELEMENTS];
	ir_value empty;

	if (ir_is_vector(value))
		return value;
	empty = LLVMGetPoison(LLVMVectorType(LLVMTypeOf(value), length));
	value = LLVMBuildInsertElement(ir_builder_for(ir, &value, 1), empty, value, ir_int(ir, 0),
				       "");
	return ir_shuffle(ir, value, NULL, first, length);
}

ir_value ir_splat(struct ir *ir, ir_value value)
{
	return splat_to(ir, value, VT_LANES);
}

/* Makes vectors of all @operands if one of them is. */
static LLVMBuilderRef widen(struct ir *ir, ir_value *operands, unsigned int count)
{
	unsigned int length = 0;

	for (unsigned int i = 0; i < count; i++) {
		if (ir_is_vector(operands[i]))
			length = length_of(operands[i]);
	}
	for (unsigned int i = 0; length && i < count; i++)
		operands[i] = splat_to(ir, operands[i], length);
	return ir_builder_for(ir, operands, count);
}

ir_value ir_cast(struct ir *ir, LLVMOpcode op, ir_value value, LLVMTypeRef type)
{
	return LLVMBuildCast(ir_builder_for(ir, &value, 1), op, value, type, "");
}

static ir_value reinterpret(struct ir *ir, ir_value value, LLVMTypeRef from, LLVMTypeRef to)
{
	if (element_of(value) != from)
		return value;
	return ir_cast(ir, LLVMBitCast, value, ir_type_like(to, value));
}

ir_value ir_as_int(struct ir *ir, ir_value value)
{
	return reinterpret(ir, value, ir->f32, ir->i32);
}

ir_value ir_as_float(struct ir *ir, ir_value value)
{
	return reinterpret(ir, value, ir->i32, ir->f32);
}

ir_value ir_binary(struct ir *ir, LLVMOpcode op, ir_value a, ir_value b)
{
	bool floats = op == LLVMFAdd || op == LLVMFSub || op == LLVMFMul || op == LLVMFDiv;
	ir_value both[] = { floats ? ir_as_float(ir, a) : ir_as_int(ir, a),
			    floats ? ir_as_float(ir, b) : ir_as_int(ir, b) };
	LLVMBuilderRef builder;

	if (op == LLVMShl || op == LLVMLShr || op == LLVMAShr) {
		LLVMTypeRef type = element_of(both[1]);
		ir_value greatest = LLVMConstInt(type, LLVMGetIntTypeWidth(type) - 1, false);

		both[1] = ir_and(ir, both[1], greatest);
	}
	builder = widen(ir, both, 2);
	return LLVMBuildBinOp(builder, op, both[0], both[1], "");
}

ir_value ir_not(struct ir *ir, ir_value a)
{
	a = ir_as_int(ir, a);
	return ir_xor(ir, a, LLVMConstAllOnes(LLVMTypeOf(a)));
}

ir_value ir_fneg(struct ir *ir, ir_value a)
{
	a = ir_as_float(ir, a);
	return LLVMBuildFNeg(ir_builder_for(ir, &a, 1), a, "");
}

ir_value ir_bits(struct ir *ir, ir_value a, unsigned int first, unsigned int count)
{
	a = first ? ir_ushr(ir, a, ir_int(ir, first)) : ir_as_int(ir, a);
	return first + count < 32 ? ir_and(ir, a, ir_int(ir, (1u << count) - 1)) : a;
}

ir_value ir_call(struct ir *ir, const char *name, LLVMTypeRef *types, unsigned int type_count,
		 ir_value *operands, unsigned int count)
{
	unsigned int id = LLVMLookupIntrinsicID(name, strlen(name));
	ir_value callee = LLVMGetIntrinsicDeclaration(ir->module, id, types, type_count);

	return LLVMBuildCall2(ir_builder_for(ir, operands, count), LLVMGlobalGetValueType(callee),
			      callee, operands, count, "");
}

ir_value ir_intrinsic(struct ir *ir, const char *name, ir_value *operands, unsigned int count)
{
	LLVMTypeRef type;

	widen(ir, operands, count);
	type = LLVMTypeOf(operands[0]);
	return ir_call(ir, name, &type, 1, operands, count);
}

static ir_value call_x86(struct ir *ir, const char *suffix, ir_value a, ir_value b)
{
	char name[64];

	snprintf(name, sizeof(name), "llvm.x86.%s", suffix);
	return ir_call(ir, name, NULL, 0, (ir_value[]){ a, b }, b ? 2 : 1);
}

ir_value ir_x86(struct ir *ir, const char *sse, const char *avx, LLVMTypeRef result, ir_value a,
		ir_value b)
{
	ir_value halves[2];

	if (ir->avx2)
		return ir_cast(ir, LLVMBitCast, call_x86(ir, avx, a, b), result);
	for (unsigned int i = 0; i < 2; i++)
		halves[i] = call_x86(ir, sse, ir_half(ir, a, i), b ? ir_half(ir, b, i) : NULL);
	return ir_cast(ir, LLVMBitCast, ir_join(ir, halves[0], halves[1]), result);
}

ir_value ir_icmp(struct ir *ir, LLVMIntPredicate predicate, ir_value a, ir_value b)
{
	ir_value both[] = { ir_as_int(ir, a), ir_as_int(ir, b) };
	LLVMBuilderRef builder = widen(ir, both, 2);

	return LLVMBuildICmp(builder, predicate, both[0], both[1], "");
}

ir_value ir_fcmp(struct ir *ir, LLVMRealPredicate predicate, ir_value a, ir_value b)
{
	ir_value both[] = { ir_as_float(ir, a), ir_as_float(ir, b) };
	LLVMBuilderRef builder = widen(ir, both, 2);

	return LLVMBuildFCmp(builder, predicate, both[0], both[1], "");
}

ir_value ir_mask(struct ir *ir, ir_value condition)
{
	return ir_cast(ir, LLVMSExt, condition, ir_type_like(ir->i32, condition));
}

/* Testing the sign costs nothing, because x86 blends and branches on it. */
static ir_value as_condition(struct ir *ir, ir_value value)
{
	if (element_of(value) == LLVMInt1TypeInContext(ir->context))
		return value;
	value = ir_as_int(ir, value);
	return ir_icmp(ir, LLVMIntSLT, value, LLVMConstNull(LLVMTypeOf(value)));
}

ir_value ir_select(struct ir *ir, ir_value condition, ir_value yes, ir_value no)
{
	ir_value all[] = { as_condition(ir, condition), yes, no };

	if (element_of(yes) != element_of(no)) {
		all[1] = ir_as_float(ir, yes);
		all[2] = ir_as_float(ir, no);
	}
	/* LLVM would branch on a scalar condition; a splat one that is hoisted is a blend. */
	widen(ir, all, 3);
	return LLVMBuildSelect(ir_builder_for(ir, all, 3), all[0], all[1], all[2], "");
}

ir_value ir_lane_bits(struct ir *ir, ir_value condition)
{
	ir_value bits = ir_splat(ir, as_condition(ir, condition));

	return ir_cast(ir, LLVMZExt, ir_cast(ir, LLVMBitCast, bits, ir->i8), ir->i32);
}

ir_value ir_first_lane(struct ir *ir, ir_value condition)
{
	ir_value zero_is_poison = LLVMConstNull(LLVMInt1TypeInContext(ir->context));

	return IR_INTRINSIC(ir, "llvm.cttz", ir_lane_bits(ir, condition), zero_is_poison);
}

ir_value ir_any(struct ir *ir, ir_value condition)
{
	if (!ir_is_vector(condition))
		return as_condition(ir, condition);
	return ir_icmp(ir, LLVMIntNE, ir_lane_bits(ir, condition), ir_int(ir, 0));
}

ir_value ir_lane(struct ir *ir, ir_value vector, unsigned int lane)
{
	if (!ir_is_vector(vector))
		return vector;
	return LLVMBuildExtractElement(ir_builder_for(ir, &vector, 1), vector, ir_int(ir, lane),
				       "");
}

ir_value ir_shuffle(struct ir *ir, ir_value a, ir_value b, const uint32_t *picks,
		    unsigned int count)
{
	ir_value both[] = { ir_splat(ir, a), b ? ir_splat(ir, b) : NULL };

	if (!b)
		both[1] = LLVMGetPoison(LLVMTypeOf(both[0]));
	both[1] = ir_cast(ir, LLVMBitCast, both[1], LLVMTypeOf(both[0]));
	return LLVMBuildShuffleVector(ir_builder_for(ir, both, 2), both[0], both[1],
				      int_vector(ir, picks, count), "");
}

static ir_value pick_run(struct ir *ir, ir_value a, ir_value b, unsigned int first,
			 unsigned int count)
{
	uint32_t picks[MAX_ELEMENTS];

	for (unsigned int i = 0; i < count; i++)
		picks[i] = first + i;
	return ir_shuffle(ir, a, b, picks, count);
}

ir_value ir_half(struct ir *ir, ir_value vector, unsigned int half)
{
	vector = ir_splat(ir, vector);
	return pick_run(ir, vector, NULL, half * length_of(vector) / 2, length_of(vector) / 2);
}

ir_value ir_join(struct ir *ir, ir_value low, ir_value high)
{
	return pick_run(ir, low, high, 0, 2 * length_of(low));
}

void ir_transpose(struct ir *ir, ir_value rows[4])
{
	ir_value low01 = IR_SHUFFLE(ir, rows[0], rows[1], 0, 8, 1, 9, 4, 12, 5, 13);
	ir_value high01 = IR_SHUFFLE(ir, rows[0], rows[1], 2, 10, 3, 11, 6, 14, 7, 15);
	ir_value low23 = IR_SHUFFLE(ir, rows[2], rows[3], 0, 8, 1, 9, 4, 12, 5, 13);
	ir_value high23 = IR_SHUFFLE(ir, rows[2], rows[3], 2, 10, 3, 11, 6, 14, 7, 15);

	rows[0] = IR_SHUFFLE(ir, low01, low23, 0, 1, 8, 9, 4, 5, 12, 13);
	rows[1] = IR_SHUFFLE(ir, low01, low23, 2, 3, 10, 11, 6, 7, 14, 15);
	rows[2] = IR_SHUFFLE(ir, high01, high23, 0, 1, 8, 9, 4, 5, 12, 13);
	rows[3] = IR_SHUFFLE(ir, high01, high23, 2, 3, 10, 11, 6, 7, 14, 15);
}
