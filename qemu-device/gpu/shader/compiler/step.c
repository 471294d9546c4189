// SPDX-License-Identifier: MIT
/*
 * Control flow. A block that all lanes go through together is plain branches. In a divergent
 * one the code runs both ways under a mask of active lanes, and branches only to save time.
 * Registers go straight to SSA form, so that those which are the same in all lanes stay scalar.
 */

#include "gpu/shader/compiler/step.h"
#include "gpu/shader/compiler/alloc.h"
#include "gpu/shader/compiler/maths.h"
#include "gpu/util.h"

/* Divisions, roots and transcendentals. Shorter stages lose more to saving than they gain. */
#define SLOW_OPERATIONS_PER_STAGE 2

/* A join point, with a phi for each register that its block writes and that is still needed. */
struct label {
	LLVMBasicBlockRef code;
	unsigned int count;
	struct phi {
		unsigned int reg;
		ir_value value;
	} *phis;
};

struct loop {
	struct label top, exit;
	ir_value running; /* a variable: a mask of the lanes that have not left */
};

struct flow {
	struct step *step;
	struct ir *ir;
	struct analysis analysis;
	unsigned int next; /* instruction */
	unsigned int uncounted; /* instructions since the active lanes last changed */
	unsigned int slow_operations;
	const struct register_set *masked;
	struct loop *loop;
	ir_value iterations_left; /* a variable */
	LLVMBasicBlockRef over_limit, give_up;
};

static void build_statements(struct flow *flow);

static void label_init(struct flow *flow, struct label *label, const struct block *block,
		       const struct join_point *point)
{
	struct ir *ir = flow->ir;
	LLVMBasicBlockRef current = LLVMGetInsertBlock(ir->builder);
	unsigned int written = 0;

	for (size_t i = 0; i < ARRAY_SIZE(block->written.words); i++)
		written += __builtin_popcountll(block->written.words[i]);
	*label = (struct label){ ir_block(ir), 0, allocate(written, sizeof(struct phi)) };

	ir_enter(ir, label->code);
	for (unsigned int reg = 0; written; reg++) {
		LLVMTypeRef type = register_in(&point->varying, reg) ? ir->vi32 : ir->i32;
		bool needed = register_in(&point->live, reg) || register_in(&point->masked, reg);

		if (!register_in(&block->written, reg))
			continue;
		label->phis[label->count++] =
			(struct phi){ reg, needed ? LLVMBuildPhi(ir->builder, type, "") : NULL };
		written--;
	}
	ir_enter(ir, current);
}

static void label_enter(struct flow *flow, const struct label *label)
{
	ir_enter(flow->ir, label->code);
	for (const struct phi *phi = label->phis; phi < label->phis + label->count; phi++)
		flow->step->registers[phi->reg] = phi->value ? phi->value : ir_int(flow->ir, 0);
}

static void label_enter_last(struct flow *flow, struct label *label)
{
	label_enter(flow, label);
	free(label->phis);
}

/* Carries on in a new basic block, which nothing reaches if @condition is NULL. */
static void jump_if(struct flow *flow, ir_value condition, const struct label *label)
{
	struct ir *ir = flow->ir;
	LLVMBasicBlockRef from = LLVMGetInsertBlock(ir->builder), next = ir_block(ir);

	for (const struct phi *phi = label->phis; phi < label->phis + label->count; phi++) {
		ir_value value = flow->step->registers[phi->reg];

		if (!phi->value)
			continue;
		value = ir_as_int(ir, ir_is_vector(phi->value) ? ir_splat(ir, value) : value);
		LLVMAddIncoming(phi->value, &value, &from, 1);
	}
	if (condition)
		LLVMBuildCondBr(ir->builder, condition, label->code, next);
	else
		LLVMBuildBr(ir->builder, label->code);
	ir_enter(ir, next);
}

/* Leaves no current basic block. */
static void jump(struct flow *flow, const struct label *label)
{
	jump_if(flow, NULL, label);
	LLVMBuildUnreachable(flow->ir->builder);
}

static void jump_if_none(struct flow *flow, ir_value mask, const struct label *label)
{
	jump_if(flow, ir_not(flow->ir, ir_any(flow->ir, mask)), label);
}

static ir_value active_lanes(struct flow *flow)
{
	return step_load(flow->step, flow->step->active);
}

static void set_active(struct flow *flow, ir_value mask)
{
	ir_store(flow->ir, flow->step->active, ir_splat(flow->ir, mask));
}

/* Must come before any jump, and any change of the active lanes. */
static void count_instructions(struct flow *flow)
{
	struct step *step = flow->step;
	struct ir *ir = flow->ir;
	ir_value lanes;

	if (!step->key->record)
		return;
	lanes = active_lanes(flow);
	if (step->shader->stage == VTILE_STAGE_FRAGMENT) {
		lanes = ir_or(ir, lanes, IR_SHUFFLE(ir, lanes, NULL, 1, 0, 3, 2, 5, 4, 7, 6));
		lanes = ir_or(ir, lanes, IR_SHUFFLE(ir, lanes, NULL, 2, 3, 0, 1, 6, 7, 4, 5));
	}
	ir_store(ir, step->executed,
		 ir_add(ir, step_load(step, step->executed),
			ir_and(ir, lanes, ir_int(ir, flow->uncounted))));
	flow->uncounted = 0;
}

static const struct vtile_instruction *take_instruction(struct flow *flow)
{
	flow->uncounted++;
	return &flow->analysis.instrs[flow->next++];
}

/* Builds the statements of an if up to its else or its endif, and takes an else. */
static void build_arm(struct flow *flow, const struct register_set *masked)
{
	flow->masked = masked;
	build_statements(flow);
	if (flow->analysis.instrs[flow->next].op == VTILE_OP_ELSE)
		take_instruction(flow);
	count_instructions(flow);
}

static void build_uniform_if(struct flow *flow, const struct block *block, ir_value condition)
{
	ir_value fails = ir_not(flow->ir, condition);
	struct label otherwise, end;

	label_init(flow, &end, block, &block->end);
	if (block->has_else) {
		label_init(flow, &otherwise, block, &block->middle);
		jump_if(flow, fails, &otherwise);
		build_arm(flow, &block->masked);
		jump(flow, &end);
		label_enter_last(flow, &otherwise);
	} else {
		jump_if(flow, fails, &end);
	}
	build_arm(flow, &block->masked);
	jump(flow, &end);
	label_enter_last(flow, &end);
}

/* Returns the lanes that come out at the end of the arm. */
static ir_value build_masked_arm(struct flow *flow, const struct block *block, ir_value lanes,
				 const struct register_set *masked, const struct join_point *after)
{
	struct label skip;

	set_active(flow, lanes);
	if (block->costly) {
		label_init(flow, &skip, block, after);
		jump_if_none(flow, lanes, &skip);
		build_arm(flow, masked);
		jump(flow, &skip);
		label_enter_last(flow, &skip);
	} else {
		build_arm(flow, masked);
	}
	return active_lanes(flow);
}

static void build_divergent_if(struct flow *flow, const struct block *block, ir_value condition)
{
	struct ir *ir = flow->ir;
	ir_value entered = active_lanes(flow), holds = ir_mask(ir, condition);
	ir_value then = ir_and(ir, entered, holds), others = ir_and(ir, entered, ir_not(ir, holds));

	then = build_masked_arm(flow, block, then, &block->masked,
				block->has_else ? &block->middle : &block->end);
	if (block->has_else)
		others = build_masked_arm(flow, block, others, &block->middle.masked, &block->end);
	set_active(flow, block->escapes ? ir_or(ir, then, others) : entered);
}

static void build_if(struct flow *flow, const struct block *block)
{
	ir_value source = step_source(flow->step, take_instruction(flow), 0);
	ir_value condition = ir_icmp(flow->ir, LLVMIntNE, source, ir_int(flow->ir, 0));

	count_instructions(flow);
	if (block->divergent)
		build_divergent_if(flow, block, condition);
	else
		build_uniform_if(flow, block, condition);
	flow->masked = &block->end.masked;
	take_instruction(flow);
}

static ir_value fault_pointer(struct flow *flow)
{
	return IR_FIELD(flow->ir, flow->ir->ptr, flow->step->env, struct vt_kernel_env, fault);
}

static void start_iteration(struct flow *flow)
{
	struct ir *ir = flow->ir;
	ir_value zero = ir_int(ir, 0), lanes = active_lanes(flow);
	ir_value left = step_load(flow->step, flow->iterations_left);
	ir_value spent = ir_and(ir, lanes, ir_mask(ir, ir_icmp(ir, LLVMIntEQ, left, zero)));
	ir_value fault;

	ir_store(ir, flow->iterations_left, ir_add(ir, left, lanes));
	ir_leave_if(ir, ir_any(ir, spent), flow->over_limit);

	fault = ir_load(ir, ir->i32, fault_pointer(flow));
	LLVMSetAlignment(fault, sizeof(uint32_t));
	LLVMSetOrdering(fault, LLVMAtomicOrderingMonotonic);
	ir_leave_if(ir, ir_icmp(ir, LLVMIntNE, fault, zero), flow->give_up);
}

static void build_loop(struct flow *flow, const struct block *block)
{
	struct loop loop = { .running = ir_variable(flow->ir, flow->ir->vi32) };
	ir_value entered = active_lanes(flow);
	struct loop *outer = flow->loop;

	take_instruction(flow);
	count_instructions(flow);
	label_init(flow, &loop.top, block, &block->middle);
	label_init(flow, &loop.exit, block, &block->end);
	ir_store(flow->ir, loop.running, entered);
	/* With no lane in it, nothing would ever end the loop. */
	jump_if_none(flow, entered, &loop.exit);
	jump(flow, &loop.top);

	label_enter(flow, &loop.top);
	set_active(flow, step_load(flow->step, loop.running));
	start_iteration(flow);
	flow->loop = &loop;
	flow->masked = &block->middle.masked;
	build_statements(flow);
	take_instruction(flow);
	count_instructions(flow);
	jump(flow, &loop.top);
	free(loop.top.phis);

	label_enter_last(flow, &loop.exit);
	set_active(flow, entered);
	flow->loop = outer;
	flow->masked = &block->end.masked;
}

static void build_escape(struct flow *flow, const struct block *block)
{
	bool leaves = take_instruction(flow)->op == VTILE_OP_BREAK;
	struct loop *loop = flow->loop;
	struct ir *ir = flow->ir;

	count_instructions(flow);
	if (!block->divergent) {
		jump_if(flow, NULL, leaves ? &loop->exit : &loop->top);
		return;
	}
	if (leaves) {
		ir_value running = ir_and(ir, step_load(flow->step, loop->running),
					  ir_not(ir, active_lanes(flow)));

		ir_store(ir, loop->running, running);
		jump_if_none(flow, running, &loop->exit);
	}
	set_active(flow, ir_int(ir, 0));
}

static bool is_slow(enum vtile_op op)
{
	return op == VTILE_OP_FDIV || (op >= VTILE_OP_RCP && op <= VTILE_OP_COS);
}

static void build_operation(struct flow *flow)
{
	bool seen = flow->analysis.result_seen[flow->next];
	const struct vtile_instruction *instr = take_instruction(flow);
	unsigned int first, count = registers_written(instr, &first);
	ir_value results[4], *registers = &flow->step->registers[first];

	step_execute(flow->step, instr, results);
	for (unsigned int i = 0; i < count; i++) {
		if (seen && step_makes_nans(flow->step, instr))
			results[i] = ir_plain_nan(flow->ir, results[i]);
		if (register_in(flow->masked, first + i))
			results[i] = ir_select(flow->ir, active_lanes(flow), results[i],
					       registers[i]);
		registers[i] = results[i];
	}

	if (is_slow(instr->op) && ir_is_vector(results[0]) &&
	    ++flow->slow_operations % SLOW_OPERATIONS_PER_STAGE == 0)
		ir_cut(flow->ir);
}

/* Inputs are read just before the top-level statement that first needs them. */
static void read_inputs(struct flow *flow)
{
	enum vtile_op op = flow->analysis.instrs[flow->next].op;
	bool opens = op == VTILE_OP_IF || op == VTILE_OP_LOOP;
	unsigned int last = opens ? flow->analysis.blocks[flow->next]->last : flow->next;
	struct step *step = flow->step;

	for (unsigned int i = flow->next; i <= last; i++) {
		const struct vtile_instruction *instr = &flow->analysis.instrs[i];

		for (unsigned int n = 0; n < ARRAY_SIZE(instr->src); n++) {
			if (vtile_source_kind(instr, n) == VTILE_SRC_INPUT &&
			    !step->inputs[instr->src[n]])
				step->read_input(step, instr->src[n],
						 flow->analysis.input_seen[instr->src[n]]);
		}
	}
}

static void build_statements(struct flow *flow)
{
	while (flow->next < flow->analysis.count) {
		const struct block *block = flow->analysis.blocks[flow->next];

		read_inputs(flow);
		switch (flow->analysis.instrs[flow->next].op) {
		case VTILE_OP_IF:
			flow->ir->depth++;
			build_if(flow, block);
			flow->ir->depth--;
			break;
		case VTILE_OP_LOOP:
			flow->ir->depth++;
			build_loop(flow, block);
			flow->ir->depth--;
			break;
		case VTILE_OP_BREAK:
		case VTILE_OP_CONTINUE:
			build_escape(flow, block);
			break;
		case VTILE_OP_ELSE:
		case VTILE_OP_ENDIF:
		case VTILE_OP_ENDLOOP:
			return;
		default:
			build_operation(flow);
		}
	}
}

static void build_early_exits(struct flow *flow)
{
	struct ir *ir = flow->ir;
	LLVMBasicBlockRef current = LLVMGetInsertBlock(ir->builder);

	flow->over_limit = ir_block(ir);
	flow->give_up = ir_block(ir);
	ir_enter(ir, flow->over_limit);
	LLVMBuildAtomicCmpXchg(ir->builder, fault_pointer(flow), ir_int(ir, VTILE_FAULT_NONE),
			       ir_int(ir, VTILE_FAULT_LOOP_LIMIT), LLVMAtomicOrderingMonotonic,
			       LLVMAtomicOrderingMonotonic, false);
	LLVMBuildBr(ir->builder, flow->give_up);
	ir_enter(ir, flow->give_up);
	LLVMBuildRetVoid(ir->builder);
	ir_enter(ir, current);
}

void step_init(struct step *step, struct ir *ir, const struct vt_kernel_key *key,
	       const struct vt_shader *shader, ir_value bindings)
{
	*step = (struct step){
		.ir = ir,
		.key = key,
		.shader = shader->header,
		.info = &shader->info,
		.env = LLVMGetParam(ir->function, 0),
		.bindings = bindings,
	};
}

void step_build(struct step *step)
{
	static const struct register_set none;
	struct ir *ir = step->ir;
	struct flow flow = { .step = step, .ir = ir, .masked = &none };

	analyse(&flow.analysis, step->shader, step->key->kind == VT_KERNEL_PROBE,
		step->outputs_seen);
	for (unsigned int reg = 0; reg < ALL_REGISTERS; reg++)
		step->registers[reg] = ir_int(ir, 0);
	step->active = ir_variable_from(ir, step->lanes);
	step->discarded = ir_variable_from(ir, ir_int(ir, 0));
	step->executed = ir_variable_from(ir, ir_int(ir, 0));
	flow.iterations_left = ir_variable_from(ir, IR_FIELD(ir, ir->i32, step->env,
							     struct vt_kernel_env, loop_limit));
	step_clear_scratch(step);
	build_early_exits(&flow);

	build_statements(&flow);
	count_instructions(&flow);
	analysis_free(&flow.analysis);
}
