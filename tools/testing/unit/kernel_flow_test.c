// SPDX-License-Identifier: MIT
/* Control flow: random structured programs against an interpreter, and the limits on loops. */

#include <pthread.h>

#include <vtile/asm.h>

#include "isa_reference.h"
#include "kernel_lab.h"

#include <kselftest_harness.h>

#define PROGRAMS 40
#define MAX_DEPTH 4
/* These hold the results. Loop counters and a condition follow. */
#define VALUES 8
#define CONDITION (VALUES + MAX_DEPTH)
#define SCRATCH 6
#define QUAD 4

static uint32_t constants[4];

struct source {
	enum vtile_source_kind kind;
	uint32_t bits;
};

static const struct source none;

static struct source reg(uint32_t number)
{
	return (struct source){ VTILE_SRC_REGISTER, number };
}

static struct source immediate(uint32_t bits)
{
	return (struct source){ VTILE_SRC_IMMEDIATE, bits };
}

static void emit(struct vtile_encoder *e, enum vtile_op op, unsigned int dst, struct source a,
		 struct source b)
{
	uint8_t mode = VTILE_MODE_SOURCE(0, a.kind) | VTILE_MODE_SOURCE(1, b.kind);

	vtile_encode(e, &(struct vtile_instruction){ op, mode, dst, { a.bits, b.bits } });
}

static void emit_bare(struct vtile_encoder *e, enum vtile_op op)
{
	emit(e, op, 0, none, none);
}

static void emit_output(struct vtile_encoder *e, unsigned int output, unsigned int number)
{
	vtile_encode(e, &(struct vtile_instruction){
				VTILE_OP_MOV, VTILE_MODE_OUTPUT, output, { number } });
}

static struct source lane_input(const struct vtile_encoder *e)
{
	if (e->header.stage == VTILE_STAGE_VERTEX)
		return (struct source){ VTILE_SRC_INPUT, VTILE_IN_VERTEX_ID };
	return (struct source){ VTILE_SRC_INPUT, VTILE_IN_FRAG_X + lab_random() % 2 };
}

static struct source any_source(const struct vtile_encoder *e)
{
	switch (lab_random() % 10) {
	case 0:
		return lane_input(e);
	case 1:
	case 2:
		return immediate(lab_random());
	case 3:
		return (struct source){ VTILE_SRC_CONSTANT, lab_random() % ARRAY_SIZE(constants) };
	default:
		return reg(lab_random() % CONDITION);
	}
}

/* Leaves a scrambled number from 0 to @range - 1 in the condition register. */
static struct source emit_choice(struct vtile_encoder *e, uint32_t range)
{
	emit(e, VTILE_OP_UMULH, CONDITION, any_source(e), immediate(lab_random()));
	emit(e, VTILE_OP_IMUL, CONDITION, reg(CONDITION), immediate(lab_random()));
	emit(e, VTILE_OP_UMULH, CONDITION, reg(CONDITION), immediate(range));
	return reg(CONDITION);
}

static void emit_statements(struct vtile_encoder *e, unsigned int depth, bool in_loop);

static void emit_arm(struct vtile_encoder *e, unsigned int depth, bool in_loop)
{
	emit_statements(e, depth + 1, in_loop);
	if (in_loop && lab_random() % 4 == 0)
		emit_bare(e, lab_random() % 2 ? VTILE_OP_BREAK : VTILE_OP_CONTINUE);
}

static void emit_if(struct vtile_encoder *e, unsigned int depth, bool in_loop)
{
	emit(e, VTILE_OP_IF, 0, emit_choice(e, 2), none);
	emit_arm(e, depth, in_loop);
	if (lab_random() % 2) {
		emit_bare(e, VTILE_OP_ELSE);
		emit_arm(e, depth, in_loop);
	}
	emit_bare(e, VTILE_OP_ENDIF);
}

static void emit_loop(struct vtile_encoder *e, unsigned int depth)
{
	unsigned int counter = VALUES + depth;

	emit(e, VTILE_OP_IADD, counter, emit_choice(e, 4), immediate(2));
	emit_bare(e, VTILE_OP_LOOP);
	emit(e, VTILE_OP_ISUB, counter, reg(counter), immediate(1));
	emit(e, VTILE_OP_IEQ, CONDITION, reg(counter), immediate(0));
	emit(e, VTILE_OP_IF, 0, reg(CONDITION), none);
	emit_bare(e, VTILE_OP_BREAK);
	emit_bare(e, VTILE_OP_ENDIF);
	emit_statements(e, depth + 1, true);
	emit_bare(e, VTILE_OP_ENDLOOP);
}

static void emit_statements(struct vtile_encoder *e, unsigned int depth, bool in_loop)
{
	static const enum vtile_op ops[] = { VTILE_OP_IADD, VTILE_OP_XOR, VTILE_OP_ISUB,
					     VTILE_OP_IMUL, VTILE_OP_UMAX };

	for (unsigned int left = depth ? 1 + lab_random() % 4 : 7; left; left--) {
		unsigned int kind = lab_random() % 16, dst = lab_random() % VALUES;
		struct source value = any_source(e);

		if (kind < 4 && depth < MAX_DEPTH)
			emit_if(e, depth, in_loop);
		else if (kind < 6 && depth < MAX_DEPTH)
			emit_loop(e, depth);
		else if (kind == 6)
			emit(e, VTILE_OP_STORE_SCRATCH, 0, emit_choice(e, SCRATCH + 1), value);
		else if (kind == 7)
			emit(e, VTILE_OP_LOAD_SCRATCH, dst, emit_choice(e, SCRATCH + 1), none);
		else if (kind == 8 && e->header.stage == VTILE_STAGE_FRAGMENT && lab_random() % 2)
			emit(e, VTILE_OP_DISCARD, 0, emit_choice(e, 2), none);
		else if (kind == 9)
			emit_output(e, dst, lab_random() % VALUES);
		else
			emit(e, ops[lab_random() % ARRAY_SIZE(ops)], dst, value, any_source(e));
	}
}

static struct lab_shader random_program(enum vtile_stage stage)
{
	struct vtile_encoder e = { .header = { .stage = stage, .scratch = SCRATCH } };
	struct vtile_shader_error error;
	struct lab_shader shader;

	for (size_t i = 0; i < ARRAY_SIZE(constants); i++)
		constants[i] = lab_random();
	for (unsigned int i = 0; i < VALUES; i++)
		emit(&e, VTILE_OP_MOV, i, i % 3 ? immediate(lab_random()) : lane_input(&e), none);
	emit_statements(&e, 0, false);
	/* The registers that are left out are dead sooner, and so written without masks. */
	for (unsigned int i = 0; i < VALUES; i++) {
		if (lab_random() % 3)
			emit_output(&e, i, i);
	}
	shader.code = vtile_encoder_finish(&e, &shader.size, &error);
	return shader;
}

/* Runs a quad or a single vertex in lockstep. Sets of lanes are bits. */
struct machine {
	const struct vtile_instruction *next, *end;
	struct lane {
		uint32_t inputs[VTILE_IN_COUNT], registers[CONDITION + 1];
		uint32_t outputs[VALUES], scratch[SCRATCH];
	} lanes[QUAD];
	unsigned int discarded, left_loop;
	unsigned int executed, executed_by_probe;
	bool saw_discard;
};

static uint32_t operand(const struct lane *lane, const struct vtile_instruction *instr,
			unsigned int n)
{
	switch (vtile_source_kind(instr, n)) {
	case VTILE_SRC_REGISTER:
		return lane->registers[instr->src[n]];
	case VTILE_SRC_CONSTANT:
		return constants[instr->src[n]];
	case VTILE_SRC_INPUT:
		return lane->inputs[instr->src[n]];
	default:
		return instr->src[n];
	}
}

static unsigned int lanes_where(struct machine *m, const struct vtile_instruction *instr,
				unsigned int active)
{
	unsigned int lanes = 0;

	for_each_bit(n, active)
		lanes |= (operand(&m->lanes[n], instr, 0) != 0) << n;
	return lanes;
}

static void execute(struct lane *lane, const struct vtile_instruction *instr)
{
	uint32_t *file = instr->mode & VTILE_MODE_OUTPUT ? lane->outputs : lane->registers;
	uint32_t a = operand(lane, instr, 0), b = operand(lane, instr, 1);

	if (instr->op == VTILE_OP_LOAD_SCRATCH)
		file[instr->dst] = a < SCRATCH ? lane->scratch[a] : 0;
	else if (instr->op != VTILE_OP_STORE_SCRATCH)
		file[instr->dst] = reference_op(instr->op, a, b, 0);
	else if (a < SCRATCH)
		lane->scratch[a] = b;
}

static unsigned int run_statement(struct machine *m, unsigned int active);

/* Stops at an else, an endif or an endloop, with the lanes that get there. */
static unsigned int run_block(struct machine *m, unsigned int active)
{
	while (m->next->op != VTILE_OP_ELSE && m->next->op != VTILE_OP_ENDIF &&
	       m->next->op != VTILE_OP_ENDLOOP)
		active = run_statement(m, active);
	return active;
}

static const struct vtile_instruction *take(struct machine *m, unsigned int active)
{
	m->executed += active != 0;
	return m->next++;
}

static unsigned int run_if(struct machine *m, unsigned int taken, unsigned int others)
{
	taken = run_block(m, taken);
	if (m->next->op == VTILE_OP_ELSE) {
		take(m, taken);
		others = run_block(m, others);
	}
	take(m, taken | others);
	return taken | others;
}

static void run_loop(struct machine *m, unsigned int running)
{
	const struct vtile_instruction *top = m->next;
	unsigned int outer = m->left_loop;

	m->left_loop = 0;
	do {
		m->next = top;
		take(m, run_block(m, running));
		running &= ~m->left_loop;
	} while (running);
	m->left_loop = outer;
}

static unsigned int run_statement(struct machine *m, unsigned int active)
{
	const struct vtile_instruction *instr = take(m, active);
	unsigned int holds = lanes_where(m, instr, active);

	switch (instr->op) {
	case VTILE_OP_IF:
		return run_if(m, holds, active & ~holds);
	case VTILE_OP_LOOP:
		run_loop(m, active);
		return active;
	case VTILE_OP_BREAK:
		m->left_loop |= active;
		return 0;
	case VTILE_OP_CONTINUE:
		return 0;
	case VTILE_OP_DISCARD:
		m->discarded |= holds;
		m->saw_discard = true;
		return active;
	default:
		for_each_bit(n, active)
			execute(&m->lanes[n], instr);
		return active;
	}
}

static void interpret(struct machine *m, struct lab_shader shader, unsigned int lanes)
{
	const struct vtile_shader_header *header = shader.code;

	m->next = (const struct vtile_instruction *)(header + 1);
	m->end = m->next + header->instructions;
	while (m->next < m->end) {
		m->saw_discard = false;
		run_statement(m, lanes);
		if (m->saw_discard)
			m->executed_by_probe = m->executed;
	}
}

static struct machine interpret_quad(struct lab_shader shader, const struct vt_quad *quad)
{
	struct machine m = {};

	for (unsigned int n = 0; n < QUAD; n++) {
		m.lanes[n].inputs[VTILE_IN_FRAG_X] = as_bits((float)(quad->x + n % 2) + 0.5f);
		m.lanes[n].inputs[VTILE_IN_FRAG_Y] = as_bits((float)(quad->y + (n >> 1)) + 0.5f);
	}
	interpret(&m, shader, 0xf);
	return m;
}

FIXTURE(flow){};

FIXTURE_SETUP(flow)
{
	lab_open();
	lab_bind_buffer(0, constants, ARRAY_SIZE(constants));
}

FIXTURE_TEARDOWN(flow)
{
	lab_close();
}

TEST_F_TIMEOUT(flow, random_vertex_programs, 300)
{
	for (unsigned int program = 0; program < PROGRAMS; program++) {
		const struct vt_kernel_key key = { .record = program % 4 != 0, .varyings = 3 };
		struct lab_shader shader = random_program(VTILE_STAGE_VERTEX);
		unsigned int count = 57 + program % VT_LANES;

		lab_run_vertices(shader, &key, count);
		for (size_t id = 0; id < count; id++) {
			struct machine m = { .lanes[0].inputs[VTILE_IN_VERTEX_ID] = id };

			interpret(&m, shader, 1);
			ASSERT_EQ(0, memcmp(m.lanes[0].outputs, &lab.vertices.varyings[VALUES * id],
					    sizeof(m.lanes[0].outputs)))
			TH_LOG("program %u, vertex %zu", program, id);
			ASSERT_EQ(key.record ? m.executed : 0xeeeeeeee,
				  lab.vertices.instructions[id]);
		}
		free(shader.code);
	}
}

TEST_F_TIMEOUT(flow, random_fragment_programs, 300)
{
	const struct vt_kernel_key probe = { .kind = VT_KERNEL_PROBE, .record = 1, .samples = 1 };
	struct vt_kernel_key key = {
		.kind = VT_KERNEL_COLOR,
		.record = 1,
		.samples = 1,
		.formats = { VTILE_FORMAT_RGBA32_UINT, VTILE_FORMAT_RGBA32_UINT },
	};

	for (unsigned int program = 0; program < PROGRAMS; program++) {
		struct lab_shader shader = random_program(VTILE_STAGE_FRAGMENT);
		static struct lab_tile probed;

		lab_lay_out_quads(0xf);
		lab_run_quads(shader, &probe, LAB_QUADS);
		probed = lab.tile;

		key.probed = program % 2;
		memset(lab.tile.blocks, 0, sizeof(lab.tile.blocks));
		lab_lay_out_quads(0xf);
		lab_run_quads(shader, &key, LAB_QUADS);

		for (unsigned int quad = 0; quad < LAB_QUADS; quad++) {
			struct machine m = interpret_quad(shader, &lab.tile.quads[quad]);
			unsigned int kept = key.probed ? 0xf : 0xf & ~m.discarded;

			ASSERT_EQ(m.executed_by_probe, probed.instructions[quad]);
			ASSERT_EQ(0xf & ~m.discarded, probed.quads[quad].mask);
			ASSERT_EQ(m.executed, lab.tile.instructions[quad]);
			ASSERT_EQ(kept, lab.tile.quads[quad].mask);
			for (unsigned int i = 0; i < QUAD * VALUES; i++) {
				unsigned int n = i / VALUES, output = i % VALUES;

				ASSERT_EQ(kept >> n & 1 ? m.lanes[n].outputs[output] : 0,
					  *lab_word(&key, output / 4, QUAD * quad + n, 0,
						    output % 4))
				TH_LOG("program %u, quad %u", program, quad);
			}
		}
		free(shader.code);
	}
}

static const struct vt_kernel_key plain;

/* Each vertex starts its id plus one iterations, twice over. */
static struct lab_shader two_loops(void)
{
#define COUNT_DOWN \
	"mov r0, vertex_id; loop; if r0; isub r0, r0, 1; continue; endif; break; endloop\n"
	return lab_assemble(".vertex\n" COUNT_DOWN COUNT_DOWN "mov position.x, 1.0");
}

TEST_F(flow, the_loop_limit_is_exact_and_for_each_invocation)
{
	lab.env.loop_limit = 2 * 21;
	lab_run_vertices(two_loops(), &plain, 21);
	EXPECT_EQ(VTILE_FAULT_NONE, (uint32_t)lab.fault);
	EXPECT_EQ(as_bits(1), lab.vertices.position[0][20]);

	for (unsigned int build = 0; build < lab.builds; build++) {
		struct vt_vertex_call call = lab_vertex_call(21);

		lab.fault = VTILE_FAULT_NONE;
		lab.env.loop_limit = 2 * 21 - 1;
		lab_kernel(build, two_loops(), &plain).vertex(&lab.env, &call);
		EXPECT_EQ(VTILE_FAULT_LOOP_LIMIT, (uint32_t)lab.fault);
	}
}

TEST_F(flow, a_loop_that_no_lane_reaches_does_not_run)
{
	lab_run_vertices(lab_assemble(".vertex; loop; if r1; break; endif; mov r1, 1;"
				      "ige r0, vertex_id, 0; if r0; continue; endif;"
				      "loop; endloop; endloop; mov position.x, r1"),
			 &plain, VT_LANES);
	EXPECT_EQ(VTILE_FAULT_NONE, (uint32_t)lab.fault);
	EXPECT_EQ(1, lab.vertices.position[0][0]);
}

static void *cancel_soon(void *unused)
{
	usleep(10000);
	lab.fault = VTILE_FAULT_CANCELLED;
	return NULL;
}

TEST_F(flow, a_fault_ends_a_running_loop)
{
	union vt_kernel kernel = lab_kernel(
		0, lab_assemble(".vertex; loop; iadd r0, r0, 1; store b1, 0, r0; endloop"), &plain);
	struct vt_vertex_call call = lab_vertex_call(LAB_VERTICES);
	uint32_t iterations = 0;
	pthread_t canceller;

	lab_bind_buffer(1, &iterations, 1);
	lab.env.loop_limit = UINT32_MAX;
	ASSERT_EQ(0, pthread_create(&canceller, NULL, cancel_soon, NULL));
	kernel.vertex(&lab.env, &call);
	EXPECT_EQ(VTILE_FAULT_CANCELLED, (uint32_t)lab.fault);
	pthread_join(canceller, NULL);
	EXPECT_LT(iterations, 0x80000000);
}

TEST_HARNESS_MAIN
