/* SPDX-License-Identifier: MIT */
#ifndef VT_COMPILER_IR_H
#define VT_COMPILER_IR_H

/*
 * Builds a kernel's LLVM IR.
 *
 * A value is a vector with an element for each lane, or a scalar if it is the same in all of
 * them. Operations take either, and give a scalar only if every operand is one. They
 * reinterpret 32-bit integers as floats and back as they need to, and none is undefined for any
 * operand. One whose operands are the same for the whole call goes to the kernel's prologue,
 * wherever it is asked for, so that it runs once.
 *
 * A condition is an i1 or a vector of them. A mask is an integer that is 0 or ~0 in each lane;
 * x86 has no vectors of bits, so masks are the cheaper way to carry conditions between blocks.
 */

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <llvm-c/Core.h>

#include "gpu/shader/kernel.h"

typedef LLVMValueRef ir_value;

#define IR_MAX_STAGES 16
#define IR_BATCH_STEPS 16

struct ir_stage {
	LLVMBasicBlockRef before, first; /* the previous stage ends in @before */
	ir_value index;
};

struct ir_stages {
	struct ir_stage list[IR_MAX_STAGES + 1]; /* and then what follows the last */
	int count;
	int ordered; /* the count at the first ir_in_order(), or 0 */
	unsigned int depth;
	bool may_cut;
	ir_value steps, index; /* placeholders */
};

struct ir {
	LLVMContextRef context;
	LLVMModuleRef module;
	LLVMValueRef function;
	LLVMBuilderRef builder; /* at the current place */
	LLVMBuilderRef hoister; /* at the end of the prologue */
	LLVMBasicBlockRef prologue;
	bool avx2;
	unsigned int depth; /* of the ifs and loops around the current place */
	struct ir_stages stages;

	LLVMTypeRef i8, i16, i32, i64, f32, ptr;
	LLVMTypeRef vi32, vf32;
};

/* Starts a module with one function. @signature has a p for a pointer, an i for an integer. */
void ir_init(struct ir *ir, bool avx2, const char *signature);
/* Frees the builders and the module. */
void ir_destroy(struct ir *ir);

/* The builder for a pure operation on @operands. */
LLVMBuilderRef ir_builder_for(struct ir *ir, const ir_value *operands, unsigned int count);

/* Constants and types */

ir_value ir_int(struct ir *ir, uint32_t value);
ir_value ir_float(struct ir *ir, float value);
ir_value ir_ints(struct ir *ir, const uint32_t values[VT_LANES]);
#define IR_INTS(ir, ...) ir_ints(ir, (const uint32_t[VT_LANES]){ __VA_ARGS__ })

bool ir_is_vector(ir_value value);
/* @element, or a vector of it as long as @like. */
LLVMTypeRef ir_type_like(LLVMTypeRef element, ir_value like);
/* These three return a value that already has the form as it is. */
ir_value ir_splat(struct ir *ir, ir_value value);
ir_value ir_as_int(struct ir *ir, ir_value value);
ir_value ir_as_float(struct ir *ir, ir_value value);
ir_value ir_cast(struct ir *ir, LLVMOpcode op, ir_value value, LLVMTypeRef type);

/* Arithmetic. Integer operations also work on other widths, and the logical ones on conditions. */

ir_value ir_binary(struct ir *ir, LLVMOpcode op, ir_value a, ir_value b);
#define ir_add(ir, a, b) ir_binary(ir, LLVMAdd, a, b)
#define ir_sub(ir, a, b) ir_binary(ir, LLVMSub, a, b)
#define ir_mul(ir, a, b) ir_binary(ir, LLVMMul, a, b)
#define ir_and(ir, a, b) ir_binary(ir, LLVMAnd, a, b)
#define ir_or(ir, a, b) ir_binary(ir, LLVMOr, a, b)
#define ir_xor(ir, a, b) ir_binary(ir, LLVMXor, a, b)
/* The count is taken modulo the width. */
#define ir_shl(ir, a, b) ir_binary(ir, LLVMShl, a, b)
#define ir_ushr(ir, a, b) ir_binary(ir, LLVMLShr, a, b)
#define ir_ishr(ir, a, b) ir_binary(ir, LLVMAShr, a, b)
#define ir_fadd(ir, a, b) ir_binary(ir, LLVMFAdd, a, b)
#define ir_fsub(ir, a, b) ir_binary(ir, LLVMFSub, a, b)
#define ir_fmul(ir, a, b) ir_binary(ir, LLVMFMul, a, b)
#define ir_fdiv(ir, a, b) ir_binary(ir, LLVMFDiv, a, b)

ir_value ir_not(struct ir *ir, ir_value a);
ir_value ir_fneg(struct ir *ir, ir_value a);
/* @count bits of @a, from bit @first up. */
ir_value ir_bits(struct ir *ir, ir_value a, unsigned int first, unsigned int count);

/* Calls an LLVM intrinsic, which is overloaded on @type_count @types. */
ir_value ir_call(struct ir *ir, const char *name, LLVMTypeRef *types, unsigned int type_count,
		 ir_value *operands, unsigned int count);
/* The same, for one that is overloaded on the one type of its operands and result. */
ir_value ir_intrinsic(struct ir *ir, const char *name, ir_value *operands, unsigned int count);
#define IR_INTRINSIC(ir, name, ...)                         \
	ir_intrinsic(ir, name, (ir_value[]){ __VA_ARGS__ }, \
		     sizeof((ir_value[]){ __VA_ARGS__ }) / sizeof(ir_value))

#define ir_imin(ir, a, b) IR_INTRINSIC(ir, "llvm.smin", ir_as_int(ir, a), ir_as_int(ir, b))
#define ir_imax(ir, a, b) IR_INTRINSIC(ir, "llvm.smax", ir_as_int(ir, a), ir_as_int(ir, b))
#define ir_umin(ir, a, b) IR_INTRINSIC(ir, "llvm.umin", ir_as_int(ir, a), ir_as_int(ir, b))
#define ir_umax(ir, a, b) IR_INTRINSIC(ir, "llvm.umax", ir_as_int(ir, a), ir_as_int(ir, b))
#define ir_fabs(ir, a) IR_INTRINSIC(ir, "llvm.fabs", ir_as_float(ir, a))
#define ir_sqrt(ir, a) IR_INTRINSIC(ir, "llvm.sqrt", ir_as_float(ir, a))
#define ir_floor(ir, a) IR_INTRINSIC(ir, "llvm.floor", ir_as_float(ir, a))
#define ir_ceil(ir, a) IR_INTRINSIC(ir, "llvm.ceil", ir_as_float(ir, a))
#define ir_trunc(ir, a) IR_INTRINSIC(ir, "llvm.trunc", ir_as_float(ir, a))
#define ir_round(ir, a) IR_INTRINSIC(ir, "llvm.roundeven", ir_as_float(ir, a))

/*
 * Calls an x86 intrinsic that works on each 128-bit half apart, with one or two 256-bit vectors
 * (@b may be NULL). The names follow "llvm.x86.": "sse2.packuswb.128" and "avx2.packuswb", say.
 */
ir_value ir_x86(struct ir *ir, const char *sse, const char *avx, LLVMTypeRef result, ir_value a,
		ir_value b);

/* Conditions */

ir_value ir_icmp(struct ir *ir, LLVMIntPredicate predicate, ir_value a, ir_value b);
ir_value ir_fcmp(struct ir *ir, LLVMRealPredicate predicate, ir_value a, ir_value b);
ir_value ir_mask(struct ir *ir, ir_value condition);
/* These take a condition or a mask. */
ir_value ir_select(struct ir *ir, ir_value condition, ir_value yes, ir_value no);
ir_value ir_lane_bits(struct ir *ir, ir_value condition); /* a scalar with a bit for each lane */
ir_value ir_first_lane(struct ir *ir, ir_value condition); /* its number, or 32 */
ir_value ir_any(struct ir *ir, ir_value condition); /* a scalar condition */

/* Lanes */

ir_value ir_lane(struct ir *ir, ir_value vector, unsigned int lane);
/* Picks @count elements from those of @a followed by those of @b, which may be NULL. */
ir_value ir_shuffle(struct ir *ir, ir_value a, ir_value b, const uint32_t *picks,
		    unsigned int count);
#define IR_SHUFFLE(ir, a, b, ...)                               \
	ir_shuffle(ir, a, b, (const uint32_t[]){ __VA_ARGS__ }, \
		   sizeof((const uint32_t[]){ __VA_ARGS__ }) / sizeof(uint32_t))
/* The low (0) or high (1) half of a vector, and the vector that two halves make. */
ir_value ir_half(struct ir *ir, ir_value vector, unsigned int half);
ir_value ir_join(struct ir *ir, ir_value low, ir_value high);
/* Transposes the 4x4 matrix in the low halves of @rows, and the one in the high halves. */
void ir_transpose(struct ir *ir, ir_value rows[4]);

/* Memory. Nothing needs to be aligned. */

/* @pointer plus an unsigned scalar number of bytes. */
ir_value ir_offset(struct ir *ir, ir_value pointer, ir_value bytes);
ir_value ir_at(struct ir *ir, ir_value pointer, size_t bytes);
ir_value ir_load(struct ir *ir, LLVMTypeRef type, ir_value pointer);
void ir_store(struct ir *ir, ir_value pointer, ir_value value);
/* For memory that does not change during the call. The load may move to the prologue. */
ir_value ir_load_fixed(struct ir *ir, LLVMTypeRef type, ir_value pointer);
#define IR_FIELD(ir, type, pointer, structure, member) \
	ir_load_fixed(ir, type, ir_at(ir, pointer, offsetof(structure, member)))

/* The first @count of four words, and zeros for the rest, which are not read. It is fixed. */
ir_value ir_load_prefix(struct ir *ir, ir_value pointer, ir_value count);

/* The lanes of an integer vector as scalars; cheaper than ir_lane() on each. */
void ir_lanes(struct ir *ir, ir_value vector, ir_value lanes[VT_LANES]);
/*
 * Every lane reads exactly @bytes (1 to 4, 6, 8, 12 or 16) at @base plus its unsigned offset.
 * @words gets an integer vector for each four of them, zero-extended.
 */
void ir_gather(struct ir *ir, ir_value base, ir_value offsets, unsigned int bytes, ir_value *words);
/* The same for 8 bytes, as they are loaded: those of lanes 0, 1, 4 and 5, then of the others. */
void ir_gather_pairs(struct ir *ir, ir_value base, ir_value offsets, ir_value pairs[2]);
/* A pointer to a copy of @data that is kept with the code. */
ir_value ir_table(struct ir *ir, const char *name, const void *data, size_t size);
/* A pointer to a variable, which lives in a register if it is only loaded and stored whole. */
ir_value ir_variable(struct ir *ir, LLVMTypeRef type);
/* The same for a vector of integers, which is set here. */
ir_value ir_variable_from(struct ir *ir, ir_value value);

/* Control flow, on scalar conditions */

LLVMBasicBlockRef ir_block(struct ir *ir);
void ir_enter(struct ir *ir, LLVMBasicBlockRef block);
/* Goes to @target if @condition holds, which is rare, and otherwise carries on in a new block. */
void ir_leave_if(struct ir *ir, ir_value condition, LLVMBasicBlockRef target);

/* Values leave an if through variables. The else is optional. */
struct ir_if {
	LLVMBasicBlockRef next;
};

struct ir_if ir_if(struct ir *ir, ir_value condition);
void ir_else(struct ir *ir, struct ir_if *branch);
void ir_endif(struct ir *ir, struct ir_if *branch);

/* Runs its body with @index = 0, @stride, ... while that is below @limit. */
struct ir_for {
	ir_value index, stride;
	LLVMBasicBlockRef head, exit;
};

struct ir_for ir_for(struct ir *ir, ir_value limit, uint32_t stride);
void ir_endfor(struct ir *ir, struct ir_for *loop);

/*
 * Runs its body for a batch of 1 to IR_BATCH_STEPS steps, and returns the step's number in it. At
 * an ir_cut(), every step may come that far before any goes on. A cut within an if or a loop is
 * ignored, as are all while stages.may_cut is clear.
 */
ir_value ir_stages_begin(struct ir *ir, ir_value steps);
void ir_cut(struct ir *ir);
/* Marks work that a step must finish before the next does any: cuts between marks are undone. */
void ir_in_order(struct ir *ir);
void ir_stages_end(struct ir *ir);
/* Makes the loops. It must follow mem2reg, and come before any pass that merges blocks. */
void ir_stages_close(struct ir *ir);

#endif /* VT_COMPILER_IR_H */
