// SPDX-License-Identifier: MIT
/* Loads, stores and gathers. */

#include <string.h>

#include "gpu/shader/compiler/ir.h"

ir_value ir_offset(struct ir *ir, ir_value pointer, ir_value bytes)
{
	ir_value both[] = { pointer, ir_cast(ir, LLVMZExt, bytes, ir->i64) };

	return LLVMBuildGEP2(ir_builder_for(ir, both, 2), ir->i8, pointer, &both[1], 1, "");
}

ir_value ir_at(struct ir *ir, ir_value pointer, size_t bytes)
{
	return bytes ? ir_offset(ir, pointer, ir_int(ir, bytes)) : pointer;
}

static ir_value load_with(LLVMBuilderRef builder, LLVMTypeRef type, ir_value pointer)
{
	ir_value value = LLVMBuildLoad2(builder, type, pointer, "");

	LLVMSetAlignment(value, 1);
	return value;
}

ir_value ir_load(struct ir *ir, LLVMTypeRef type, ir_value pointer)
{
	return load_with(ir->builder, type, pointer);
}

void ir_store(struct ir *ir, ir_value pointer, ir_value value)
{
	LLVMSetAlignment(LLVMBuildStore(ir->builder, value, pointer), 1);
}

ir_value ir_load_fixed(struct ir *ir, LLVMTypeRef type, ir_value pointer)
{
	static const char invariant[] = "invariant.load";
	ir_value value = load_with(ir_builder_for(ir, &pointer, 1), type, pointer);

	LLVMSetMetadata(value, LLVMGetMDKindIDInContext(ir->context, invariant, strlen(invariant)),
			LLVMMetadataAsValue(ir->context,
					    LLVMMDNodeInContext2(ir->context, NULL, 0)));
	return value;
}

ir_value ir_load_prefix(struct ir *ir, ir_value pointer, ir_value count)
{
	LLVMTypeRef types[] = { LLVMVectorType(ir->f32, 4), ir->ptr };
	ir_value wanted = ir_icmp(ir, LLVMIntSLT, ir_half(ir, IR_INTS(ir, 0, 1, 2, 3), 0), count);
	ir_value operands[] = { pointer, ir_int(ir, 1), wanted, LLVMConstNull(types[0]) };

	return ir_call(ir, "llvm.masked.load", types, 2, operands, 4);
}

/* Two lanes at a time is faster than one, and than a trip through memory. */
void ir_lanes(struct ir *ir, ir_value vector, ir_value lanes[VT_LANES])
{
	ir_value pairs = ir_cast(ir, LLVMBitCast, ir_splat(ir, vector),
				 LLVMVectorType(ir->i64, VT_LANES / 2));

	for (size_t i = 0; i < VT_LANES / 2; i++) {
		ir_value pair = ir_lane(ir, pairs, i);

		/* Without this, LLVM goes back to one at a time. */
		pair = LLVMBuildFreeze(ir_builder_for(ir, &pair, 1), pair, "");
		lanes[2 * i] = ir_cast(ir, LLVMTrunc, pair, ir->i32);
		lanes[2 * i + 1] = ir_cast(ir, LLVMTrunc,
					   ir_ushr(ir, pair, LLVMConstInt(ir->i64, 32, false)),
					   ir->i32);
	}
}

/*
 * Makes 128 bits from a piece of @bytes at each of the first two or four @pointers. Scalar
 * loads beat the gather instruction on AMD, and on Intel with the Downfall microcode.
 */
static ir_value load_pieces(struct ir *ir, const ir_value *pointers, unsigned int bytes)
{
	LLVMTypeRef piece = LLVMIntTypeInContext(ir->context, 8 * bytes);
	LLVMTypeRef element = bytes > 4 ? ir->i64 : ir->i32;
	unsigned int count = bytes > 4 ? 2 : 4;
	ir_value both[2] = { LLVMGetPoison(LLVMVectorType(element, count)) };

	for (unsigned int i = 0; i < count; i++) {
		both[1] = ir_cast(ir, LLVMZExt, ir_load_fixed(ir, piece, pointers[i]), element);
		both[0] = LLVMBuildInsertElement(ir_builder_for(ir, both, 2), both[0], both[1],
						 ir_int(ir, i), "");
	}
	return ir_cast(ir, LLVMBitCast, both[0], LLVMVectorType(ir->i32, 4));
}

/* The low half comes from the lanes at @pointers, and the high half from those four later. */
static ir_value load_halves(struct ir *ir, const ir_value *pointers, unsigned int bytes)
{
	LLVMTypeRef row = LLVMVectorType(ir->i32, 4);
	ir_value halves[2];

	for (size_t i = 0; i < 2; i++) {
		halves[i] = bytes == 16 ? ir_load_fixed(ir, row, pointers[4 * i]) :
					  load_pieces(ir, &pointers[4 * i], bytes);
	}
	return ir_join(ir, halves[0], halves[1]);
}

static void gather_pairs(struct ir *ir, const ir_value *pointers, unsigned int bytes,
			 ir_value words[2])
{
	ir_value first = load_halves(ir, &pointers[0], bytes);
	ir_value second = load_halves(ir, &pointers[2], bytes);

	words[0] = IR_SHUFFLE(ir, first, second, 0, 2, 8, 10, 4, 6, 12, 14);
	words[1] = IR_SHUFFLE(ir, first, second, 1, 3, 9, 11, 5, 7, 13, 15);
}

static void lane_pointers(struct ir *ir, ir_value base, ir_value offsets, ir_value *pointers)
{
	ir_lanes(ir, offsets, pointers);
	for (unsigned int i = 0; i < VT_LANES; i++)
		pointers[i] = ir_offset(ir, base, pointers[i]);
}

void ir_gather_pairs(struct ir *ir, ir_value base, ir_value offsets, ir_value pairs[2])
{
	ir_value pointers[VT_LANES];

	lane_pointers(ir, base, offsets, pointers);
	pairs[0] = load_halves(ir, &pointers[0], 8);
	pairs[1] = load_halves(ir, &pointers[2], 8);
}

void ir_gather(struct ir *ir, ir_value base, ir_value offsets, unsigned int bytes, ir_value *words)
{
	ir_value pointers[VT_LANES];

	lane_pointers(ir, base, offsets, pointers);
	if (bytes <= 4) {
		words[0] = load_halves(ir, pointers, bytes);
	} else if (bytes <= 8) {
		gather_pairs(ir, pointers, bytes, words);
	} else if (bytes == 12) {
		gather_pairs(ir, pointers, 8, words);
		for (unsigned int i = 0; i < VT_LANES; i++)
			pointers[i] = ir_at(ir, pointers[i], 8);
		words[2] = load_halves(ir, pointers, 4);
	} else {
		for (unsigned int i = 0; i < 4; i++)
			words[i] = load_halves(ir, &pointers[i], 16);
		ir_transpose(ir, words);
	}
}

ir_value ir_table(struct ir *ir, const char *name, const void *data, size_t size)
{
	ir_value table = LLVMGetNamedGlobal(ir->module, name);
	ir_value bytes;

	if (table)
		return table;
	bytes = LLVMConstStringInContext2(ir->context, data, size, true);
	table = LLVMAddGlobal(ir->module, LLVMTypeOf(bytes), name);
	LLVMSetInitializer(table, bytes);
	LLVMSetGlobalConstant(table, true);
	LLVMSetLinkage(table, LLVMPrivateLinkage);
	LLVMSetAlignment(table, 32);
	return table;
}

ir_value ir_variable(struct ir *ir, LLVMTypeRef type)
{
	return LLVMBuildAlloca(ir->hoister, type, "");
}

ir_value ir_variable_from(struct ir *ir, ir_value value)
{
	ir_value variable = ir_variable(ir, ir->vi32);

	ir_store(ir, variable, ir_splat(ir, value));
	return variable;
}
