// SPDX-License-Identifier: MIT
/* Single instructions against the reference, as vectors, as scalars and as immediates. */

#include <float.h>
#include <math.h>

#include "isa_reference.h"
#include "kernel_lab.h"

#include <kselftest_harness.h>

static const uint32_t edges[] = {
	0,	    1,		31,	    32,		0x3ff,	    0x7c00,	0xfe01,
	0x007fffff, 0x00800000, 0x33000000, 0x33000001, 0x387fe000, 0x3f000000, 0x3f800000,
	0x3fc00000, 0x40200000, 0x42fe0000, 0x43000000, 0x477ff000, 0x4effffff, 0x4f000000,
	0x4f7fffff, 0x4f800000, 0x7f7fffff, 0x7f800000, 0x7f800001, 0x7fc00000, 0x7fffffff,
	0x80000000, 0x80000001, 0xbf000000, 0xbf800000, 0xc2fc0000, 0xcf000000, 0xcf000001,
	0xff800000, 0xffffffff,
};

#define PLAIN_NAN 0x7fc00000
#define EDGE_PAIRS (ARRAY_SIZE(edges) * ARRAY_SIZE(edges))

static const struct vt_kernel_key vertex_key = { .varyings = 1,
						 .formats = { VTILE_FORMAT_RGBA32_UINT } };
static uint32_t operands[LAB_VERTICES][4];

static uint32_t result(unsigned int vertex, unsigned int component)
{
	return lab.vertices.varyings[4 * vertex + component];
}

FIXTURE(op){};

FIXTURE_SETUP(op)
{
	lab_open();
	for (unsigned int i = 0; i < LAB_VERTICES; i++) {
		for (unsigned int n = 0; n < 4; n++)
			operands[i][n] = i % 2 ? lab_random() : as_bits(lab_uniform(-40, 40));
		if (i >= EDGE_PAIRS)
			continue;
		operands[i][0] = edges[i % ARRAY_SIZE(edges)];
		operands[i][1] = edges[i / ARRAY_SIZE(edges)];
		operands[i][2] = edges[lab_random() % ARRAY_SIZE(edges)];
	}
	lab.attributes[0] = (struct vt_attribute){ .data = (uint8_t *)operands,
						   .stride = sizeof(operands[0]),
						   .elements = LAB_VERTICES };
}

FIXTURE_TEARDOWN(op)
{
	lab_close();
}

/* The bounds in the manual. */
static double tolerance(enum vtile_op op, float a, float expected)
{
	double ulp = isnormal(expected) ? ldexp(FLT_EPSILON, ilogbf(expected)) : 0;

	switch (op) {
	case VTILE_OP_EXP2:
		return 2 * ulp;
	case VTILE_OP_LOG2:
		return a >= 0.5f && a <= 2 ? 0x1p-22 : 2 * ulp;
	case VTILE_OP_SIN:
	case VTILE_OP_COS:
		return fabsf(a) <= 10000 ? 0x1p-21 : 2;
	default:
		return 0;
	}
}

static bool is_right(enum vtile_op op, const uint32_t *sources, uint32_t got)
{
	uint32_t expected = reference_op(op, sources[0], sources[1], sources[2]);
	double allowed = tolerance(op, as_float(sources[0]), as_float(expected));

	if (op == VTILE_OP_F2H && isnan(as_float(sources[0])))
		return got <= 0xffff && isnan(reference_small_float(got & 0x7fff, 10));
	if (vtile_op_info(op)->result == 'f' && isnan(as_float(expected)) && op != VTILE_OP_FNEG &&
	    op != VTILE_OP_FABS)
		return got == PLAIN_NAN;
	return got == expected ||
	       (allowed && fabs((double)as_float(got) - as_float(expected)) <= allowed);
}

#define ASSERT_RIGHT(op, sources, got)                                                 \
	ASSERT_TRUE(is_right(op, sources, got))                                        \
	TH_LOG("%s %#x, %#x, %#x gave %#x", vtile_op_info(op)->mnemonic, (sources)[0], \
	       (sources)[1], (sources)[2], got)

/* Appends "mnemonic out0.X, ..." with as many of @sources as the op takes. */
static void print_op(FILE *text, enum vtile_op op, char component, const char *const sources[3])
{
	fprintf(text, "%s out0.%c", vtile_op_info(op)->mnemonic, component);
	for (size_t n = 0; n < strlen(vtile_op_info(op)->sources); n++)
		fprintf(text, ", %s", sources[n]);
	fputc('\n', text);
}

/* out0.x is the op on inputs, y on constants, and z on the first input and constants. */
static struct lab_shader op_shader(enum vtile_op op)
{
	char source[256];
	FILE *text = fmemopen(source, sizeof(source), "w");

	print_op(text, op, 'x', (const char *[]){ "in0.x", "in0.y", "in0.z" });
	print_op(text, op, 'y', (const char *[]){ "c0[0]", "c0[1]", "c0[2]" });
	print_op(text, op, 'z', (const char *[]){ "in0.x", "c0[1]", "c0[2]" });
	fclose(text);
	return lab_assemble(".vertex\n%s", source);
}

TEST_F_TIMEOUT(op, every_function_on_vectors_and_scalars, 300)
{
	for (enum vtile_op op = 0; reference_has(op); op++) {
		struct lab_shader shader = op_shader(op);

		lab_run_vertices(shader, &vertex_key, LAB_VERTICES);
		for (unsigned int i = 0; i < LAB_VERTICES; i++) {
			ASSERT_RIGHT(op, operands[i], result(i, 0));
		}

		for (unsigned int build = 0; build < lab.builds; build++) {
			union vt_kernel kernel = lab_kernel(build, shader, &vertex_key);
			struct vt_vertex_call call = lab_vertex_call(1);

			for (unsigned int i = 0; i < LAB_VERTICES; i++) {
				lab.ids[0] = i;
				lab_bind_buffer(0, operands[i], 3);
				kernel.vertex(&lab.env, &call);
				ASSERT_RIGHT(op, operands[i], result(0, 1));
				ASSERT_RIGHT(op, operands[i], result(0, 2));
			}
		}
		lab.ids[0] = 0;
	}
}

TEST_F_TIMEOUT(op, every_function_on_immediates, 300)
{
	const struct vt_kernel_key key = { .varyings = (1 << LAB_VARYINGS) - 1 };

	for (enum vtile_op op = 0; reference_has(op); op++) {
		struct {
			struct vtile_shader_header header;
			struct vtile_instruction instrs[4 * LAB_VARYINGS];
		} code = { .header = { VTILE_SHADER_MAGIC, .instructions = 4 * LAB_VARYINGS } };

		for (unsigned int i = 0; i < ARRAY_SIZE(code.instrs); i++) {
			const uint32_t *sources = operands[lab_random() % EDGE_PAIRS];

			code.instrs[i] = (struct vtile_instruction){ op, VTILE_MODE_OUTPUT, i, {} };
			for (size_t n = 0; n < strlen(vtile_op_info(op)->sources); n++) {
				code.instrs[i].mode |= VTILE_MODE_SOURCE(n, VTILE_SRC_IMMEDIATE);
				code.instrs[i].src[n] = sources[n];
			}
		}
		lab_run_vertices((struct lab_shader){ &code, sizeof(code) }, &key, 1);
		for (unsigned int i = 0; i < ARRAY_SIZE(code.instrs); i++) {
			ASSERT_RIGHT(op, code.instrs[i].src, lab.vertices.varyings[i]);
		}
	}
}

TEST_F_TIMEOUT(op, transcendentals_keep_their_bounds, 120)
{
	static const float ranges[][2] = {
		{ -1, 1 }, { 0.4f, 2.5f }, { -130, 130 }, { -1e4f, 1e4f }
	};

	for (enum vtile_op op = VTILE_OP_EXP2; op <= VTILE_OP_COS; op++) {
		for (unsigned int round = 0; round < 40; round++) {
			const float *range = ranges[round % ARRAY_SIZE(ranges)];

			for (unsigned int i = 0; i < LAB_VERTICES; i++)
				operands[i][0] = as_bits(lab_uniform(range[0], range[1]));
			lab_run_vertices(op_shader(op), &vertex_key, LAB_VERTICES);
			for (unsigned int i = 0; i < LAB_VERTICES; i++) {
				ASSERT_RIGHT(op, operands[i], result(i, 0));
			}
		}
	}
}

TEST_F(op, powers_of_two_and_zero_angles_are_exact)
{
	for (int i = 0; i < 254; i++)
		operands[i][0] = as_bits((float)(i - 126));
	lab_run_vertices(lab_assemble(".vertex; exp2 r0, in0.x; mov out0.x, r0;"
				      "log2 out0.y, r0; sin out0.z, in0.x;"
				      "cos out0.w, in0.x"),
			 &vertex_key, 254);
	for (int i = 0; i < 254; i++) {
		EXPECT_EQ(as_bits(ldexpf(1, i - 126)), result(i, 0));
		EXPECT_EQ(operands[i][0], result(i, 1));
	}
	EXPECT_EQ(as_bits(0), result(126, 2));
	EXPECT_EQ(as_bits(1), result(126, 3));
}

/* The product lies just off half a unit of the addend, where rounding twice goes wrong. */
TEST_F(op, fma_rounds_once)
{
	for (unsigned int i = 0; i < LAB_VERTICES; i++) {
		float nudge = ldexpf((float)(1 + i % 7), -23), sign = i & 8 ? -1 : 1;

		operands[i][0] = as_bits(1 + nudge);
		operands[i][1] = as_bits(sign * 0x1p-24f * (1 - nudge));
		operands[i][2] = as_bits(lab_uniform(1, 2)) | (i & 16) << 27;
	}
	lab_run_vertices(op_shader(VTILE_OP_FMA), &vertex_key, LAB_VERTICES);
	for (unsigned int i = 0; i < LAB_VERTICES; i++) {
		ASSERT_RIGHT(VTILE_OP_FMA, operands[i], result(i, 0));
	}
}

TEST_F(op, a_nan_is_plain_by_any_way_to_its_bits)
{
	operands[0][0] = 0xff800123;
	lab_run_vertices(
		lab_assemble(".vertex; loop; iadd out0.x, r1, 0; if r2; break; endif;"
			     "fadd r0, in0.x, 1.0; select r1, vertex_id, 0, r0; mov r2, 1; endloop;"
			     "fmul r3, in0.x, 2.0; fneg r3, r3; not out0.y, r3; mov out0.z, in0.x"),
		&vertex_key, 1);
	EXPECT_EQ(PLAIN_NAN, result(0, 0));
	EXPECT_EQ(~(PLAIN_NAN | 0x80000000), result(0, 1));
	EXPECT_EQ(operands[0][0], result(0, 2));
}

TEST_F(op, saturation_clamps_and_zeroes_nan)
{
	lab_run_vertices(lab_assemble(".vertex; mov.sat out0.x, in0.x"), &vertex_key, LAB_VERTICES);
	for (unsigned int i = 0; i < LAB_VERTICES; i++) {
		float value = as_float(operands[i][0]);

		ASSERT_EQ(as_bits(value > 0 ? fminf(value, 1) : 0), result(i, 0));
	}
}

TEST_F(op, loads_past_the_end_give_zero)
{
	uint32_t words[] = { 10, 11, 12 };

	lab.ids[5] = 0x40000001;
	lab.ids[6] = UINT32_MAX;
	lab_bind_buffer(3, words, ARRAY_SIZE(words));
	lab_run_vertices(lab_assemble(".vertex; load out0.x, b3, vertex_id;"
				      "mov out0.y, c3[2]; or out0.z, c3[3], c3[65535];"
				      "load r0, b4, vertex_id; or out0.w, r0, c4[0]"),
			 &vertex_key, VT_LANES);
	for (unsigned int i = 0; i < VT_LANES; i++) {
		EXPECT_EQ(i < 3 ? words[i] : 0, result(i, 0));
		EXPECT_EQ(12, result(i, 1));
		EXPECT_EQ(0, result(i, 2));
		EXPECT_EQ(0, result(i, 3));
	}
}

static void refill_footprints(struct vt_kernel_env *env)
{
	static struct vt_footprint room[2];

	env->footprint = room;
	env->footprints_end = room + ARRAY_SIZE(room);
}

TEST_F(op, stores_need_an_active_lane_and_room)
{
	const struct vt_kernel_key key = { .record = 1, .varyings = 1 };
	const struct vt_footprint *last;
	uint32_t words[16] = {};

	lab.env.footprints_full = refill_footprints;
	lab.ids[9] = 15;
	lab_bind_buffer(2, words, 15);
	lab_run_vertices(lab_assemble(".vertex; and r0, vertex_id, 1; iadd r1, vertex_id, 100;"
				      "if r0; store b2, vertex_id, r1; endif;"
				      "load out0.x, b2, vertex_id"),
			 &key, 12);
	for (unsigned int i = 0; i < ARRAY_SIZE(words); i++) {
		EXPECT_EQ(i % 2 && i < 12 && i != 9 ? 100 + i : 0, words[i]);
	}
	EXPECT_EQ(111, result(11, 0));

	last = lab.env.footprint - 1;
	EXPECT_EQ(VT_FOOTPRINT_STORE + 2, last->slot);
	EXPECT_EQ(1, last->step);
	EXPECT_EQ(1 << 3, last->lanes);
	EXPECT_EQ(11, last->first[3]);
}

TEST_F(op, derivatives_are_per_row_and_column)
{
	const struct vt_kernel_key key = { .kind = VT_KERNEL_COLOR,
					   .samples = 1,
					   .formats = { VTILE_FORMAT_RGBA32_FLOAT } };

	lab_lay_out_quads(0xf);
	lab_run_quads(lab_assemble(".fragment; fmul r0, frag_x, frag_y; ddx out0.x, r0;"
				   "ddy out0.y, r0; mov out0.z, frag_y; mov out0.w, frag_x"),
		      &key, 8);
	for (unsigned int pixel = 0; pixel < 32; pixel++) {
		EXPECT_EQ(*lab_word(&key, 0, pixel, 0, 2), *lab_word(&key, 0, pixel, 0, 0));
		EXPECT_EQ(*lab_word(&key, 0, pixel, 0, 3), *lab_word(&key, 0, pixel, 0, 1));
	}
	EXPECT_EQ(as_bits(7.5f), *lab_word(&key, 0, 31, 0, 1));
}

TEST_HARNESS_MAIN
