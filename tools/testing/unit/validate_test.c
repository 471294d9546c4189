// SPDX-License-Identifier: MIT
/* Each rule of the shader validator. */

#include <kselftest_harness.h>

#include <vtile/isa.h>

#define REGISTERS 8
#define VERTEX VTILE_STAGE_VERTEX
#define FRAGMENT VTILE_STAGE_FRAGMENT
#define OUT VTILE_MODE_OUTPUT
#define KIND(n, kind) VTILE_MODE_SOURCE(n, VTILE_SRC_##kind)
#define IMM KIND(0, IMMEDIATE)
#define OP(NAME, flags, to, ...)            \
	{                                   \
		VTILE_OP_##NAME, flags, to, \
		{                           \
			__VA_ARGS__         \
		}                           \
	}
#define BARE(NAME) OP(NAME, 0, 0)

struct shader {
	struct vtile_shader_header header;
	struct vtile_instruction instrs[2 * VTILE_MAX_NESTING + 2];
};

static struct vtile_shader_info info;
static struct vtile_shader_error error;

static const char *verdict(const struct shader *shader, size_t size)
{
	return vtile_shader_validate(shader, size, &info, &error) ? "valid" : error.cause;
}

static const char *check(enum vtile_stage stage, const struct vtile_instruction *instrs,
			 size_t count)
{
	struct shader shader = { .header = { VTILE_SHADER_MAGIC, stage, REGISTERS,
					     .instructions = count } };

	memcpy(shader.instrs, instrs, count * sizeof(*instrs));
	return verdict(&shader, sizeof(shader.header) + count * sizeof(*instrs));
}

#define EXPECT_VERDICT(cause, stage, ...)                                      \
	do {                                                                   \
		const struct vtile_instruction instrs[] = { __VA_ARGS__ };     \
		EXPECT_STREQ(cause, check(stage, instrs, ARRAY_SIZE(instrs))); \
	} while (0)

#define EXPECT_HEADER(cause, ...)                                                               \
	do {                                                                                    \
		const struct shader shader = { .header = { VTILE_SHADER_MAGIC, __VA_ARGS__ } }; \
		EXPECT_STREQ(cause, verdict(&shader, sizeof(shader.header)));                   \
	} while (0)

TEST(header)
{
	const struct shader blank = {};

	EXPECT_STREQ("the shader is shorter than its header",
		     verdict(&blank, sizeof(blank.header) - 1));
	EXPECT_STREQ("the magic number is wrong", verdict(&blank, sizeof(blank.header)));
	EXPECT_EQ(-1, error.instruction);
	EXPECT_HEADER("valid", .registers = VTILE_MAX_REGISTERS, .scratch = VTILE_MAX_SCRATCH);
	EXPECT_HEADER("unknown stage", .stage = VTILE_STAGE_COUNT);
	EXPECT_HEADER("too many registers", .registers = VTILE_MAX_REGISTERS + 1);
	EXPECT_HEADER("too many instructions", .instructions = VTILE_MAX_INSTRUCTIONS + 1);
	EXPECT_HEADER("too much scratch memory", .scratch = VTILE_MAX_SCRATCH + 1);
	EXPECT_HEADER("the size does not match the number of instructions", .instructions = 1);
}

TEST(interpolation)
{
	EXPECT_HEADER("valid", .stage = FRAGMENT, .flat = 0x8000, .linear = 1, .centroid = 1);
	EXPECT_HEADER("only a fragment shader interpolates", .centroid = 1);
	EXPECT_HEADER("interpolation is set for a varying that does not exist", .stage = FRAGMENT,
		      .linear = 0x10000);
	EXPECT_HEADER("a flat varying cannot be linear or centroid", .stage = FRAGMENT, .flat = 2,
		      .centroid = 2);
}

TEST(opcodes_and_stages)
{
	const char *other = "the instruction belongs to the other stage";

	EXPECT_VERDICT("unknown opcode", VERTEX, BARE(MOV), BARE(COUNT));
	EXPECT_EQ(1, error.instruction);
	EXPECT_VERDICT(other, VERTEX, BARE(DDX));
	EXPECT_VERDICT(other, FRAGMENT, OP(STORE, IMM, 0));
}

TEST(unused_fields)
{
	const char *saturate = "only a single float result can saturate";

	EXPECT_VERDICT("an unused source is not zero", VERTEX, OP(MOV, 0, 0, 0, 0, 1));
	EXPECT_VERDICT("an unused source is not zero", VERTEX, OP(MOV, KIND(1, INPUT), 0));
	EXPECT_VERDICT("an unused destination is not zero", FRAGMENT, OP(DISCARD, 0, 1));
	EXPECT_VERDICT("an unused destination is not zero", FRAGMENT, OP(DISCARD, OUT, 0));
	EXPECT_VERDICT(saturate, VERTEX, OP(IADD, VTILE_MODE_SATURATE, 0));
	EXPECT_VERDICT(saturate, FRAGMENT, OP(SAMPLE, IMM | VTILE_MODE_SATURATE, 0));
}

TEST(registers)
{
	const char *range = "register out of range";

	EXPECT_VERDICT("valid", VERTEX, OP(MOV, 0, 7, 7), OP(SAMPLE_GRAD, IMM, 4, 0, 4, 2));
	EXPECT_VERDICT(range, VERTEX, OP(MOV, 0, REGISTERS));
	EXPECT_VERDICT(range, VERTEX, OP(MOV, 0, 0, REGISTERS));
	EXPECT_VERDICT(range, VERTEX, OP(SAMPLE_GRAD, IMM, 5));
	EXPECT_VERDICT(range, VERTEX, OP(SAMPLE_GRAD, IMM, 0, 0, 5));
	EXPECT_VERDICT(range, VERTEX, OP(SAMPLE_GRAD, IMM, 0, 0, 0, 3));
	EXPECT_VERDICT(range, VERTEX, OP(SAMPLE_GRAD, IMM, 0, 0, UINT32_MAX));
	EXPECT_VERDICT("the source must be a run of registers", FRAGMENT,
		       OP(SAMPLE, IMM | KIND(1, INPUT), 0));
	EXPECT_VERDICT("four results must go to registers", FRAGMENT, OP(SAMPLE, IMM | OUT, 0));
}

TEST(slots)
{
	const char *buffer = "buffer slot out of range", *texture = "texture slot out of range";

	EXPECT_VERDICT(buffer, VERTEX,
		       OP(MOV, KIND(0, CONSTANT), 0, VTILE_CONSTANT(VTILE_MAX_BUFFERS, 0)));
	EXPECT_VERDICT(buffer, VERTEX, OP(LOAD, IMM, 0, VTILE_MAX_BUFFERS));
	EXPECT_VERDICT(texture, FRAGMENT, OP(SAMPLE, IMM, 0, VTILE_MAX_TEXTURES));
	EXPECT_VERDICT(texture, FRAGMENT, OP(SAMPLE, IMM, 0, 1 << 20));
	EXPECT_VERDICT("colour target out of range", FRAGMENT,
		       OP(READ_TARGET, IMM, 0, VTILE_MAX_COLOR_TARGETS));
	EXPECT_VERDICT("a texture, buffer or target must be an immediate", VERTEX, BARE(LOAD));
}

TEST(inputs_and_outputs)
{
	const char *input = "the input belongs to the other stage";
	const char *output = "the output belongs to the other stage";

	EXPECT_VERDICT("input out of range", FRAGMENT, OP(MOV, KIND(0, INPUT), 0, VTILE_IN_COUNT));
	EXPECT_VERDICT(input, VERTEX, OP(MOV, KIND(0, INPUT), 0, VTILE_IN_FRAG_X));
	EXPECT_VERDICT(input, FRAGMENT, OP(MOV, KIND(0, INPUT), 0, VTILE_IN_INSTANCE_ID));
	EXPECT_VERDICT("output out of range", FRAGMENT, OP(MOV, OUT, VTILE_OUT_COUNT));
	EXPECT_VERDICT("output out of range", FRAGMENT, OP(MOV, OUT, 4 * VTILE_MAX_COLOR_TARGETS));
	EXPECT_VERDICT(output, VERTEX, OP(MOV, OUT, VTILE_OUT_DEPTH));
	EXPECT_VERDICT(output, FRAGMENT, OP(MOV, OUT, VTILE_OUT_POSITION + 3));
}

TEST(nesting)
{
	const char *outside = "break or continue outside a loop";

	EXPECT_VERDICT("valid", VERTEX, BARE(LOOP), BARE(IF), BARE(BREAK), BARE(ELSE),
		       BARE(CONTINUE), BARE(ENDIF), BARE(ENDLOOP));
	EXPECT_VERDICT("else without an if", VERTEX, BARE(ELSE));
	EXPECT_VERDICT("else without an if", VERTEX, BARE(IF), BARE(ELSE), BARE(ELSE));
	EXPECT_VERDICT("endif without an if", VERTEX, BARE(IF), BARE(LOOP), BARE(ENDIF));
	EXPECT_VERDICT("endloop without a loop", VERTEX, BARE(LOOP), BARE(IF), BARE(ENDLOOP));
	EXPECT_VERDICT(outside, VERTEX, BARE(IF), BARE(BREAK));
	EXPECT_VERDICT(outside, VERTEX, BARE(LOOP), BARE(ENDLOOP), BARE(CONTINUE));
	EXPECT_VERDICT("the shader ends inside an if or a loop", VERTEX, BARE(IF));
}

static const char *check_depth(size_t depth)
{
	struct shader shader = {};

	for (size_t i = 0; i < 2 * depth; i++)
		shader.instrs[i].op = i < depth ? VTILE_OP_IF : VTILE_OP_ENDIF;
	return check(VERTEX, shader.instrs, 2 * depth);
}

TEST(depth)
{
	EXPECT_STREQ("valid", check_depth(VTILE_MAX_NESTING));
	EXPECT_STREQ("blocks are nested too deeply", check_depth(VTILE_MAX_NESTING + 1));
}

TEST(usage)
{
	EXPECT_VERDICT("valid", VERTEX,
		       OP(FADD, KIND(0, INPUT) | KIND(1, CONSTANT) | OUT, 63, 9,
			  VTILE_CONSTANT(3, 9)),
		       OP(STORE, IMM, 0, 15), OP(MOV, OUT, VTILE_OUT_POSITION));
	EXPECT_EQ(1 << 2, info.inputs);
	EXPECT_EQ(1 << 15, info.outputs);
	EXPECT_EQ(1 << 3 | 1 << 15, info.buffers);
	EXPECT_EQ(1 << 15, info.buffers_stored);
	EXPECT_FALSE(info.textures || info.discards || info.writes_depth || info.targets_read);

	EXPECT_VERDICT("valid", FRAGMENT, OP(SAMPLE, IMM, 0, VTILE_TEXTURE_CONTROL(5, -8, 7, -1)),
		       BARE(DISCARD), OP(MOV, OUT, VTILE_OUT_DEPTH), OP(READ_TARGET, IMM, 0, 3));
	EXPECT_EQ(1 << 5, info.textures);
	EXPECT_TRUE(info.discards && info.writes_depth);
	EXPECT_EQ(1 << 3, info.targets_read);
	EXPECT_FALSE(info.inputs || info.outputs || info.buffers);
}

TEST_HARNESS_MAIN
