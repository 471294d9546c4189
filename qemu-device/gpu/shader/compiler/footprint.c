// SPDX-License-Identifier: MIT

#include "gpu/shader/compiler/footprint.h"

static void make_room(struct ir *ir, ir_value env)
{
	ir_value handler = ir_at(ir, env, offsetof(struct vt_kernel_env, footprints_full));
	LLVMTypeRef type = LLVMFunctionType(LLVMVoidTypeInContext(ir->context), &ir->ptr, 1, false);

	LLVMBuildCall2(ir->builder, type, ir_load(ir, ir->ptr, handler), &env, 1, "");
}

ir_value footprint_next(struct ir *ir, ir_value env)
{
	ir_value cursor = ir_at(ir, env, offsetof(struct vt_kernel_env, footprint));
	ir_value end = ir_at(ir, env, offsetof(struct vt_kernel_env, footprints_end));
	LLVMBasicBlockRef full = ir_block(ir), room = ir_block(ir);
	ir_value footprint = ir_load(ir, ir->ptr, cursor);

	ir_in_order(ir);
	ir_leave_if(ir, ir_icmp(ir, LLVMIntEQ, footprint, ir_load(ir, ir->ptr, end)), full);
	LLVMBuildBr(ir->builder, room);
	ir_enter(ir, full);
	make_room(ir, env);
	LLVMBuildBr(ir->builder, room);

	ir_enter(ir, room);
	footprint = ir_load(ir, ir->ptr, cursor);
	ir_store(ir, cursor, ir_at(ir, footprint, sizeof(struct vt_footprint)));
	return footprint;
}

#define STORE_FIELD(ir, footprint, member, value) \
	ir_store(ir, ir_at(ir, footprint, offsetof(struct vt_footprint, member)), value)

void footprint_store(struct ir *ir, ir_value env, ir_value step, unsigned int slot, ir_value lanes,
		     ir_value words)
{
	struct ir_if stored = ir_if(ir, ir_any(ir, lanes));
	ir_value footprint = footprint_next(ir, env);

	STORE_FIELD(ir, footprint, first, ir_splat(ir, words));
	STORE_FIELD(ir, footprint, step, step);
	STORE_FIELD(ir, footprint, slot, LLVMConstInt(ir->i8, VT_FOOTPRINT_STORE + slot, false));
	STORE_FIELD(ir, footprint, lanes, ir_cast(ir, LLVMTrunc, ir_lane_bits(ir, lanes), ir->i8));
	ir_endif(ir, &stored);
}
