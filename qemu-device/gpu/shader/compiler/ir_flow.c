// SPDX-License-Identifier: MIT
/* Branches and counted loops. */

#include <string.h>

#include "gpu/shader/compiler/ir.h"

LLVMBasicBlockRef ir_block(struct ir *ir)
{
	return LLVMAppendBasicBlockInContext(ir->context, ir->function, "");
}

void ir_enter(struct ir *ir, LLVMBasicBlockRef block)
{
	LLVMPositionBuilderAtEnd(ir->builder, block);
}

static void mark_unlikely(struct ir *ir, ir_value branch)
{
	static const char kind[] = "prof", name[] = "branch_weights";
	LLVMMetadataRef weights[] = {
		LLVMMDStringInContext2(ir->context, name, strlen(name)),
		LLVMValueAsMetadata(ir_int(ir, 1)),
		LLVMValueAsMetadata(ir_int(ir, 1000)),
	};

	LLVMSetMetadata(branch, LLVMGetMDKindIDInContext(ir->context, kind, strlen(kind)),
			LLVMMetadataAsValue(ir->context,
					    LLVMMDNodeInContext2(ir->context, weights, 3)));
}

void ir_leave_if(struct ir *ir, ir_value condition, LLVMBasicBlockRef target)
{
	LLVMBasicBlockRef next = ir_block(ir);

	mark_unlikely(ir, LLVMBuildCondBr(ir->builder, condition, target, next));
	ir_enter(ir, next);
}

struct ir_if ir_if(struct ir *ir, ir_value condition)
{
	LLVMBasicBlockRef then = ir_block(ir);
	struct ir_if branch = { ir_block(ir) };

	LLVMBuildCondBr(ir->builder, condition, then, branch.next);
	ir_enter(ir, then);
	ir->depth++;
	return branch;
}

void ir_else(struct ir *ir, struct ir_if *branch)
{
	LLVMBasicBlockRef otherwise = branch->next;

	branch->next = ir_block(ir);
	LLVMBuildBr(ir->builder, branch->next);
	ir_enter(ir, otherwise);
}

void ir_endif(struct ir *ir, struct ir_if *branch)
{
	LLVMBuildBr(ir->builder, branch->next);
	ir_enter(ir, branch->next);
	ir->depth--;
}

struct ir_for ir_for(struct ir *ir, ir_value limit, uint32_t stride)
{
	LLVMBasicBlockRef before = LLVMGetInsertBlock(ir->builder);
	struct ir_for loop = { .stride = ir_int(ir, stride), .head = ir_block(ir) };
	LLVMBasicBlockRef body = ir_block(ir);
	ir_value zero = ir_int(ir, 0);

	loop.exit = ir_block(ir);
	LLVMBuildBr(ir->builder, loop.head);
	ir_enter(ir, loop.head);
	loop.index = LLVMBuildPhi(ir->builder, ir->i32, "");
	LLVMAddIncoming(loop.index, &zero, &before, 1);
	LLVMBuildCondBr(ir->builder, ir_icmp(ir, LLVMIntULT, loop.index, limit), body, loop.exit);
	ir_enter(ir, body);
	ir->depth++;
	return loop;
}

void ir_endfor(struct ir *ir, struct ir_for *loop)
{
	LLVMBasicBlockRef last = LLVMGetInsertBlock(ir->builder);
	ir_value next = ir_add(ir, loop->index, loop->stride);

	LLVMAddIncoming(loop->index, &next, &last, 1);
	LLVMBuildBr(ir->builder, loop->head);
	ir_enter(ir, loop->exit);
	ir->depth--;
}
