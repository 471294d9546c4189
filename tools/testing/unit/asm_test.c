// SPDX-License-Identifier: MIT
#include <kselftest_harness.h>

#include <vtile/asm.h>

static void *assemble(const char *text, size_t *size, struct vtile_asm_error *error)
{
	*error = (struct vtile_asm_error){ 0 };
	return vtile_assemble(text, strlen(text), size, error);
}

static bool same_code(const char *first, const char *second)
{
	struct vtile_asm_error error;
	size_t sizes[2];
	void *a = assemble(first, &sizes[0], &error), *b = assemble(second, &sizes[1], &error);
	bool same = a && b && sizes[0] == sizes[1] && !memcmp(a, b, sizes[0]);

	free(a);
	free(b);
	return same;
}

TEST(encoding)
{
	static const struct {
		struct vtile_shader_header header;
		struct vtile_instruction code[4];
	} expected = {
		{ VTILE_SHADER_MAGIC, VTILE_STAGE_FRAGMENT, 12, 4, 7, 0x5, 0x2, 0x8 },
		{
			{ VTILE_OP_FMA,
			  0xc0 | 3 | 2 << 2 | 1 << 4,
			  6,
			  { 13, 0x20009, 0x3fc00000 } },
			{ VTILE_OP_SAMPLE_LOD, 1 | 1 << 4, 8, { 0x78f03, 2, 0xc0000000 } },
			{ VTILE_OP_IADD, 3 | 1 << 2, 1, { VTILE_IN_FRONT_FACING, 0xfffffffe } },
			{ VTILE_OP_MOV, 0x40, VTILE_OUT_DEPTH, { 1 } },
		},
	};
	struct vtile_asm_error error;
	size_t size;
	void *code = assemble(".fragment; .scratch 7; .flat in0, in2; .linear in1; .centroid in3\n"
			      "fma.sat out1.z, in3.y, c2[9], 1.5\n"
			      "sample_lod r8, t3(-1, -8, 7), r2..5, -2\n"
			      "iadd r1, front_facing, -2\n"
			      "mov depth, r1\n",
			      &size, &error);

	ASSERT_NE(code, NULL) TH_LOG("%s", error.message);
	ASSERT_EQ(size, sizeof(expected));
	EXPECT_EQ(memcmp(code, &expected, size), 0);
	free(code);
}

TEST(shorthand_expands)
{
	EXPECT_TRUE(same_code(".vertex; fma position.yx, in1.zw, c1[4..5], r3",
			      ".vertex; fma position.y, in1.z, c1[4], r3\n"
			      "fma position.x, in1.w, c1[5], r3"));
	EXPECT_TRUE(same_code(".vertex; .define n r4..6; .define two 2; fmul n.zx, n.y, two",
			      ".vertex; fmul r6, r5, 0x40000000; fmul r4, r5, 2.0"));
	EXPECT_FALSE(same_code(".vertex; mov r0, 1", ".vertex; mov r0, 1.0"));
}

TEST(text_as_editors_save_it)
{
	static const char *const variants[] = {
		"\xef\xbb\xbf.vertex\r\nmov r0, 1\r\nmov r1, 2\r\n",
		".vertex\rmov r0, 1 // old Macs; caf\xc3\xa9\rmov r1, 2",
		"\n\n\t.vertex \n\tmov\tr0 ,1\t\n\nmov r1,2;\n\n",
	};

	for (size_t i = 0; i < ARRAY_SIZE(variants); i++)
		EXPECT_TRUE(same_code(variants[i], ".vertex\nmov r0, 1\nmov r1, 2\n"));
}

TEST(errors_give_line_and_cause)
{
	static const struct {
		const char *text;
		unsigned int line;
		const char *cause;
	} cases[] = {
		{ "", 0, "no .vertex or .fragment" },
		{ "mov r0, 1", 1, "expected .vertex or .fragment" },
		{ ".vertex\r\n\r\n.fragment", 3, "already set" },
		{ ".vertex\n.bogus", 2, "unknown directive '.bogus'" },
		{ ".vertex\nfrob r0", 2, "unknown instruction 'frob'" },
		{ ".vertex\nfadd r0, r1", 2, "takes 3 operands" },
		{ ".vertex\nmov r0, r1, r2", 2, "takes 2 operands" },
		{ ".vertex\nmov r0 r1", 2, "expected ','" },
		{ ".vertex\nmov r0, 1x", 2, "end of the statement" },
		{ ".vertex\nmov r0, \xe2\x88\x92", 2, "byte 0xe2" },
		{ ".vertex\nmov r4096, 0", 2, "the last is r4095" },
		{ ".vertex\nmov r0, nothing", 2, "unknown operand 'nothing'" },
		{ ".vertex\nmov r0, 4294967296", 2, "32 bits" },
		{ ".vertex\nmov r0, 1e39", 2, "too large" },
		{ ".vertex\nmov r0, c0[65536]", 2, "from 0 to 65535" },
		{ ".vertex\nmov r0, in0.q", 2, "no component 'q'" },
		{ ".vertex\nmov r0..16, 0", 2, "at most 16" },
		{ ".vertex\nmov r0..2, in0", 2, "4 components where 3" },
		{ ".vertex\nmov in0, 0", 2, "register or an output" },
		{ ".vertex\nmov r0, out0.x", 2, "source 1 of mov" },
		{ ".vertex\niadd r0, r0, 1.0", 2, "must be an integer" },
		{ ".vertex\nfmul r0..1, r0..1, r0", 2, "r0 is read after" },
		{ ".vertex\nload r0, t0, 0", 2, "a buffer" },
		{ ".vertex\n.define r1 r2", 2, "already has a meaning" },
		{ ".fragment\n.flat r0", 2, "whole varying" },
		{ ".fragment\nsample r0..2, t0, r0", 2, "4 registers in a row" },
		{ ".fragment\nsample r0, t0(8), r0", 2, "from -8 to 7" },
		{ ".vertex\nmov r0..3, 0\n\nddx r0, r0", 4, "stage" },
		{ ".vertex\nloop\nendif\nendloop", 3, "endif" },
	};
	struct vtile_asm_error error;
	size_t size;

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		EXPECT_EQ(assemble(cases[i].text, &size, &error), NULL);
		EXPECT_EQ(error.line, cases[i].line) TH_LOG("%s", cases[i].text);
		EXPECT_NE(strstr(error.message, cases[i].cause), NULL) TH_LOG("%s", error.message);
	}
	EXPECT_EQ(vtile_assemble("\xff\xfe.\0v\0", 6, &size, &error), NULL);
	EXPECT_NE(strstr(error.message, "UTF-8"), NULL);
}

TEST(instruction_limit)
{
	char *text = malloc(VTILE_MAX_INSTRUCTIONS), *end = stpcpy(text, ".vertex\n");
	struct vtile_asm_error error;
	size_t size;
	void *code;

	for (int i = 0; i < VTILE_MAX_INSTRUCTIONS / 16; i++)
		end = stpcpy(end, "mov r0..15, 0\n");
	code = assemble(text, &size, &error);
	EXPECT_NE(code, NULL);
	stpcpy(end, "mov r0, 0");
	EXPECT_EQ(assemble(text, &size, &error), NULL);
	EXPECT_EQ(error.line, VTILE_MAX_INSTRUCTIONS / 16 + 2);
	free(code);
	free(text);
}

static uint32_t below(uint32_t limit)
{
	return (uint32_t)mrand48() % limit;
}

/* Mixes small numbers, the edges of the float format and arbitrary bits. */
static uint32_t random_field(void)
{
	static const uint32_t masks[] = { 0,	      0x3,	  0xf,	      0x7f,
					  0xfff,      0xfff0f,	  0xfffff,    0x80000000,
					  0xff800000, 0xffc00001, 0x807fffff, 0xffffffff };

	return (uint32_t)mrand48() & masks[below(ARRAY_SIZE(masks))];
}

static struct vtile_instruction random_instruction(void)
{
	struct vtile_instruction instr = { .op = below(VTILE_OP_COUNT) };
	const struct vtile_op_info *op = vtile_op_info(instr.op);

	if (op->result != '-') {
		instr.dst = random_field();
		instr.mode = below(2) ? 0 : below(4) << 6;
	}
	for (unsigned int n = 0; op->sources[n]; n++) {
		instr.mode |= VTILE_MODE_SOURCE(n, below(2) ? below(2) : below(4));
		instr.src[n] = random_field();
	}
	return instr;
}

/* One random instruction inside a loop and an if. The validator refuses most. */
static void *random_shader(size_t *size, unsigned int *op)
{
	struct vtile_encoder encoder = { .header.stage = below(VTILE_STAGE_COUNT) };
	struct vtile_instruction instr = random_instruction();
	struct vtile_shader_error error;

	encoder.header.registers = below(20);
	encoder.header.scratch = below(2) * below(VTILE_MAX_SCRATCH + 1);
	if (encoder.header.stage == VTILE_STAGE_FRAGMENT) {
		encoder.header.flat = below(1 << VTILE_MAX_VARYINGS);
		encoder.header.linear = below(1 << VTILE_MAX_VARYINGS) & ~encoder.header.flat;
		encoder.header.centroid = below(1 << VTILE_MAX_VARYINGS) & ~encoder.header.flat;
	}
	vtile_encode(&encoder, &(struct vtile_instruction){ .op = VTILE_OP_LOOP });
	vtile_encode(&encoder, &(struct vtile_instruction){ .op = VTILE_OP_IF });
	vtile_encode(&encoder, &instr);
	vtile_encode(&encoder, &(struct vtile_instruction){ .op = VTILE_OP_ENDIF });
	vtile_encode(&encoder, &(struct vtile_instruction){ .op = VTILE_OP_ENDLOOP });
	*op = instr.op;
	return vtile_encoder_finish(&encoder, size, &error);
}

TEST(every_opcode_round_trips)
{
	unsigned int seen[VTILE_OP_COUNT] = {
		[VTILE_OP_IF] = 1, [VTILE_OP_ENDIF] = 1, [VTILE_OP_LOOP] = 1, [VTILE_OP_ENDLOOP] = 1
	};

	srand48(1);
	for (int i = 0; i < 50000; i++) {
		struct vtile_asm_error error;
		size_t size, size_again;
		unsigned int op;
		void *code = random_shader(&size, &op), *again;
		char *text;

		if (!code || seen[op]++ > 60) {
			free(code);
			continue;
		}
		text = vtile_disassemble(code, size, &error);
		ASSERT_NE(text, NULL);
		again = assemble(text, &size_again, &error);
		ASSERT_NE(again, NULL) TH_LOG("%s%s", text, error.message);
		ASSERT_EQ(size_again, size);
		ASSERT_EQ(memcmp(code, again, size), 0) TH_LOG("%s", text);
		free(again);
		free(text);
		free(code);
	}
	for (unsigned int op = 0; op < VTILE_OP_COUNT; op++) {
		EXPECT_GT(seen[op], 0) TH_LOG("%s", vtile_op_info(op)->mnemonic);
	}
}

TEST(mistyped_text_is_valid_or_explained)
{
	static const char source[] = ".fragment; .define c r0..3; .flat in1\n"
				     "sample_grad c, t1(-1, 2), r4, r8..13 // note\n"
				     "if c.w; fma.sat out0.xyz, c.zyx, c2[4..6], -1.5e3; endif\n";
	unsigned int accepted = 0;

	srand48(2);
	for (int i = 0; i < 2000; i++) {
		struct vtile_asm_error error = { 0 };
		struct vtile_shader_error invalid;
		struct vtile_shader_info info;
		char text[sizeof(source) - 1];
		size_t size;
		void *code;

		memcpy(text, source, sizeof(text));
		text[below(sizeof(text))] = below(4) ? source[below(sizeof(text))] :
						       (char)below(256);
		code = vtile_assemble(text, sizeof(text), &size, &error);
		ASSERT_TRUE(code ? vtile_shader_validate(code, size, &info, &invalid) :
				   error.message[0] != 0);
		accepted += code != NULL;
		free(code);
	}
	EXPECT_GT(accepted, 100);
	EXPECT_LT(accepted, 1000);
}

TEST(disassembler_names_the_bad_instruction)
{
	struct vtile_asm_error error;
	size_t size;
	struct vtile_shader_header *code = assemble(".vertex; mov r0..1, 0", &size, &error);

	ASSERT_NE(code, NULL);
	code->registers = 1;
	EXPECT_EQ(vtile_disassemble(code, size, &error), NULL);
	EXPECT_NE(strstr(error.message, "instruction 1: "), NULL);
	free(code);
}

TEST_HARNESS_MAIN
