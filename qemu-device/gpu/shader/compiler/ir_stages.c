// SPDX-License-Identifier: MIT
/*
 * Loop fission. A step is mostly one long chain of dependent instructions, more of them than a
 * core can hold while it starts on the next step. Cut into stages that each loop over a batch of
 * steps, the chains are short enough to overlap.
 *
 * The body is built as if it ran once. The loops are closed after the first passes, when variables
 * have become values and dead ones have gone, so that only what must cross a cut is saved.
 */

#include "gpu/shader/compiler/ir.h"

/* Which stage a value belongs to is kept on the instruction itself. */
#define STAGE_TAG "vtile.stage"
#define NO_STAGE (-1)
/* More would crowd the texels out of the level 1 cache. */
#define MAX_SAVED_VALUES 72

static void start_stage(struct ir *ir)
{
	struct ir_stage *stage = &ir->stages.list[ir->stages.count++];

	stage->before = LLVMGetInsertBlock(ir->builder);
	stage->first = ir_block(ir);
	LLVMBuildBr(ir->builder, stage->first);
	ir_enter(ir, stage->first);
}

ir_value ir_stages_begin(struct ir *ir, ir_value steps)
{
	ir->stages = (struct ir_stages){ .may_cut = true, .depth = ir->depth };
	/* Volatile accesses stand in for the loops, since no pass moves or removes one. */
	ir->stages.steps = LLVMBuildStore(ir->builder, steps, ir_variable(ir, ir->i32));
	LLVMSetVolatile(ir->stages.steps, true);
	start_stage(ir);
	ir->stages.index = ir_load(ir, ir->i32, LLVMGetOperand(ir->stages.steps, 1));
	LLVMSetVolatile(ir->stages.index, true);
	return ir->stages.index;
}

void ir_cut(struct ir *ir)
{
	const struct ir_stages *stages = &ir->stages;

	if (stages->may_cut && ir->depth == stages->depth && stages->count < IR_MAX_STAGES)
		start_stage(ir);
}

void ir_in_order(struct ir *ir)
{
	ir->stages.ordered = ir->stages.ordered ?: ir->stages.count;
	ir->stages.count = ir->stages.ordered;
}

void ir_stages_end(struct ir *ir)
{
	start_stage(ir);
	ir->stages.count--;
	ir->stages.may_cut = false;
}

static unsigned int tag_kind(struct ir *ir)
{
	return LLVMGetMDKindIDInContext(ir->context, STAGE_TAG, sizeof(STAGE_TAG) - 1);
}

/* Blocks are listed as they were made, so a stage's lie between its first and the next one's. */
static ir_value next_in_stage(ir_value instr, const struct ir_stage *stage)
{
	LLVMBasicBlockRef block;

	if (!LLVMIsATerminatorInst(instr))
		return LLVMGetNextInstruction(instr);
	block = LLVMGetNextBasicBlock(LLVMGetInstructionParent(instr));
	return block == stage[1].first ? NULL : LLVMGetFirstInstruction(block);
}

#define for_each_instruction(instr, stage)                                    \
	for (ir_value instr = LLVMGetFirstInstruction((stage)->first); instr; \
	     instr = next_in_stage(instr, stage))

static void tag(struct ir *ir, ir_value instr, int stage)
{
	LLVMMetadataRef number = LLVMValueAsMetadata(ir_int(ir, stage));

	LLVMSetMetadata(instr, tag_kind(ir),
			LLVMMetadataAsValue(ir->context,
					    LLVMMDNodeInContext2(ir->context, &number, 1)));
}

static int stage_of(struct ir *ir, ir_value instr)
{
	ir_value node = LLVMGetMetadata(instr, tag_kind(ir)), number;

	if (!node)
		return NO_STAGE;
	LLVMGetMDNodeOperands(node, &number);
	return (int)LLVMConstIntGetZExtValue(number);
}

static void close_loop(struct ir *ir, struct ir_stage *stage)
{
	LLVMBasicBlockRef last = stage[1].before;
	ir_value steps = LLVMGetOperand(ir->stages.steps, 0), next;

	LLVMPositionBuilderBefore(ir->builder, LLVMGetFirstInstruction(stage->first));
	stage->index = LLVMBuildPhi(ir->builder, ir->i32, "");

	LLVMInstructionEraseFromParent(LLVMGetBasicBlockTerminator(last));
	ir_enter(ir, last);
	next = ir_add(ir, stage->index, ir_int(ir, 1));
	LLVMBuildCondBr(ir->builder, ir_icmp(ir, LLVMIntULT, next, steps), stage->first,
			stage[1].first);
	LLVMAddIncoming(stage->index, (ir_value[]){ ir_int(ir, 0), next },
			(LLVMBasicBlockRef[]){ stage->before, last }, 2);
}

static bool is_condition(ir_value value)
{
	LLVMTypeRef type = LLVMTypeOf(value);

	return ir_is_vector(value) &&
	       LLVMGetElementType(type) == LLVMInt1TypeInContext(LLVMGetTypeContext(type));
}

static LLVMTypeRef saved_type(struct ir *ir, ir_value value)
{
	return is_condition(value) ? ir_type_like(ir->i32, value) : LLVMTypeOf(value);
}

static ir_value slot(struct ir *ir, ir_value array, ir_value value, int stage)
{
	ir_value index = ir_cast(ir, LLVMZExt, ir->stages.list[stage].index, ir->i64);

	return LLVMBuildGEP2(ir->builder, saved_type(ir, value), array, &index, 1, "");
}

static ir_value save(struct ir *ir, ir_value value, int stage)
{
	ir_value array = ir_variable(ir, LLVMArrayType2(saved_type(ir, value), IR_BATCH_STEPS));
	ir_value after = LLVMGetNextInstruction(value);

	while (LLVMIsAPHINode(after))
		after = LLVMGetNextInstruction(after);
	LLVMPositionBuilderBefore(ir->builder, after);
	LLVMBuildStore(ir->builder, is_condition(value) ? ir_mask(ir, value) : value,
		       slot(ir, array, value, stage));
	return array;
}

static void restore(struct ir *ir, ir_value user, ir_value value, ir_value array)
{
	for (int n = 0; n < LLVMGetNumOperands(user); n++) {
		ir_value place = user, copy;

		if (LLVMGetOperand(user, n) != value)
			continue;
		if (LLVMIsAPHINode(user))
			place = LLVMGetBasicBlockTerminator(LLVMGetIncomingBlock(user, n));
		LLVMPositionBuilderBefore(ir->builder, place);
		copy = LLVMBuildLoad2(ir->builder, saved_type(ir, value),
				      slot(ir, array, value, stage_of(ir, user)), "");
		LLVMSetOperand(user, n,
			       is_condition(value) ? ir_icmp(ir, LLVMIntSLT, copy, ir_int(ir, 0)) :
						     copy);
	}
}

static ir_value later_user(struct ir *ir, ir_value value, int stage)
{
	for (LLVMUseRef use = LLVMGetFirstUse(value); use; use = LLVMGetNextUse(use))
		if (stage_of(ir, LLVMGetUser(use)) > stage)
			return LLVMGetUser(use);
	return NULL;
}

static void carry(struct ir *ir, ir_value value, int stage)
{
	ir_value array = NULL, user;

	while ((user = later_user(ir, value, stage))) {
		array = array ?: save(ir, value, stage);
		restore(ir, user, value, array);
	}
}

/* Tags every instruction, and returns how many values cross a cut. */
static unsigned int survey(struct ir *ir)
{
	unsigned int crossing = 0;

	for (int n = 0; n < ir->stages.count; n++) {
		for_each_instruction(instr, &ir->stages.list[n])
			tag(ir, instr, n);
	}
	for (int n = 0; n < ir->stages.count - 1; n++) {
		for_each_instruction(instr, &ir->stages.list[n])
			crossing += !!later_user(ir, instr, n);
	}
	return crossing;
}

void ir_stages_close(struct ir *ir)
{
	struct ir_stages *stages = &ir->stages;

	if (!stages->count)
		return;

	LLVMPositionBuilderBefore(ir->hoister, LLVMGetBasicBlockTerminator(ir->prologue));
	while (survey(ir) > MAX_SAVED_VALUES) {
		stages->count--;
		stages->list[stages->count] = stages->list[stages->count + 1];
	}
	for (int n = 0; n < stages->count; n++)
		close_loop(ir, &stages->list[n]);
	LLVMReplaceAllUsesWith(stages->index, stages->list[0].index);
	LLVMInstructionEraseFromParent(stages->index);
	LLVMInstructionEraseFromParent(stages->steps);

	for (int n = 0; n < stages->count - 1; n++) {
		for_each_instruction(instr, &stages->list[n])
			carry(ir, instr, n);
	}
}
