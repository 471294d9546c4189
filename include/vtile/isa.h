/* SPDX-License-Identifier: MIT */
#ifndef VTILE_ISA_H
#define VTILE_ISA_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <vtile/packets.h>

/**
 * DOC: Shaders
 *
 * A shader is a &struct vtile_shader_header and its instructions. It is scalar:
 * each invocation has untyped 32-bit registers, outputs and scratch words, all
 * of which start as zero. Comparisons give 0 or ~0, and a condition holds when
 * it is not 0. Control flow is structured.
 */

#define VTILE_SHADER_MAGIC 0x31535456 /* "VTS1" */
#define VTILE_MAX_INSTRUCTIONS 32768
#define VTILE_MAX_REGISTERS 4096
#define VTILE_MAX_SCRATCH 4096 /* words */
#define VTILE_MAX_NESTING 64

/**
 * struct vtile_shader_header - The start of a shader.
 * @magic: VTILE_SHADER_MAGIC.
 * @stage: An enum vtile_stage.
 * @registers: How many it uses.
 * @instructions: How many follow.
 * @scratch: Words of indexable memory for each invocation.
 * @flat: A bit for each varying that a fragment shader takes from the provoking vertex.
 * @linear: A bit for each that it interpolates without perspective.
 * @centroid: A bit for each that it evaluates at a covered sample.
 */
struct vtile_shader_header {
	uint32_t magic;
	uint16_t stage;
	uint16_t registers;
	uint32_t instructions;
	uint32_t scratch;
	uint32_t flat;
	uint32_t linear;
	uint32_t centroid;
};

/* What the 32 bits of a source mean. */
enum vtile_source_kind {
	VTILE_SRC_REGISTER,
	VTILE_SRC_IMMEDIATE,
	VTILE_SRC_CONSTANT, /* VTILE_CONSTANT() */
	VTILE_SRC_INPUT, /* enum vtile_input */
};

#define VTILE_CONSTANT(buffer, word) ((uint32_t)(buffer) << 16 | (word))

/* Component c of attribute or varying n is input 4n + c. System values follow. */
enum vtile_input {
	VTILE_IN_VERTEX_ID = 4 * VTILE_MAX_VARYINGS, /* includes the base vertex */
	VTILE_IN_INSTANCE_ID, /* from 0 */
	VTILE_IN_FRAG_X, /* the pixel's centre */
	VTILE_IN_FRAG_Y,
	VTILE_IN_FRAG_Z,
	VTILE_IN_FRAG_W, /* 1/w */
	VTILE_IN_FRONT_FACING,
	VTILE_IN_COUNT,
};

/* Component c of varying or colour target n is output 4n + c. */
enum vtile_output {
	VTILE_OUT_POSITION = 4 * VTILE_MAX_VARYINGS, /* x, y, z and w */
	VTILE_OUT_DEPTH = VTILE_OUT_POSITION + 4,
	VTILE_OUT_COUNT,
};

#define VTILE_MODE_SOURCE(n, kind) ((kind) << 2 * (n))
#define VTILE_MODE_OUTPUT (1 << 6) /* dst is an enum vtile_output, not a register */
#define VTILE_MODE_SATURATE (1 << 7) /* clamp a float result to [0, 1]; NaN gives 0 */

/**
 * struct vtile_instruction - One instruction. Fields that it does not use are zero.
 * @op: An enum vtile_op.
 * @mode: The kind of each source, and VTILE_MODE_* flags.
 * @dst: The register or output written.
 * @src: Sources a, b and c.
 */
struct vtile_instruction {
	uint8_t op;
	uint8_t mode;
	uint16_t dst;
	uint32_t src[3];
};

static inline enum vtile_source_kind vtile_source_kind(const struct vtile_instruction *instr,
						       unsigned int n)
{
	return (enum vtile_source_kind)(instr->mode >> 2 * n & 3);
}

/* The immediate that names a texture, with texel offsets from -8 to 7. */
#define VTILE_TEXTURE_CONTROL(slot, dx, dy, dz) \
	((slot) | ((dx) & 15) << 8 | ((dy) & 15) << 12 | ((dz) & 15) << 16)

#define VTILE_OP_VERTEX (1 << VTILE_STAGE_VERTEX)
#define VTILE_OP_FRAGMENT (1 << VTILE_STAGE_FRAGMENT)
#define VTILE_OP_ANY (VTILE_OP_VERTEX | VTILE_OP_FRAGMENT)

/*
 * X(NAME, mnemonic, result, sources, stages, meaning). The order gives the opcode.
 *
 * The result and each source is one letter:
 *   f  a float             i  an integer or a condition    x  any 32 bits
 *   4  four registers in a row, from the one named         6  six of them
 *   T  an immediate VTILE_TEXTURE_CONTROL()                B  an immediate buffer slot
 *   C  an immediate colour target                          -  nothing
 *
 * A texture's four coordinates are s, t, then r or the layer, then the value to compare.
 */
/* clang-format off */
#define VTILE_OPS(X) \
	X(MOV, "mov", 'x', "x", ANY, "a") \
	X(SELECT, "select", 'x', "ixx", ANY, "a ? b : c") \
	X(FADD, "fadd", 'f', "ff", ANY, "a + b") \
	X(FSUB, "fsub", 'f', "ff", ANY, "a - b") \
	X(FMUL, "fmul", 'f', "ff", ANY, "a * b") \
	X(FDIV, "fdiv", 'f', "ff", ANY, "a / b") \
	X(FMA, "fma", 'f', "fff", ANY, "a * b + c, rounded once") \
	X(FMIN, "fmin", 'f', "ff", ANY, "a < b ? a : b") \
	X(FMAX, "fmax", 'f', "ff", ANY, "a > b ? a : b") \
	X(FNEG, "fneg", 'f', "f", ANY, "-a") \
	X(FABS, "fabs", 'f', "f", ANY, "a without its sign") \
	X(FLOOR, "floor", 'f', "f", ANY, "a rounded down") \
	X(CEIL, "ceil", 'f', "f", ANY, "a rounded up") \
	X(TRUNC, "trunc", 'f', "f", ANY, "a rounded towards zero") \
	X(ROUND, "round", 'f', "f", ANY, "a rounded to the nearest, ties to even") \
	X(FRACT, "fract", 'f', "f", ANY, "a - floor(a)") \
	X(RCP, "rcp", 'f', "f", ANY, "1 / a") \
	X(RSQ, "rsq", 'f', "f", ANY, "1 / sqrt(a)") \
	X(SQRT, "sqrt", 'f', "f", ANY, "The square root of a") \
	X(EXP2, "exp2", 'f', "f", ANY, "2 to the power of a") \
	X(LOG2, "log2", 'f', "f", ANY, "The base-2 logarithm of a") \
	X(SIN, "sin", 'f', "f", ANY, "The sine of a radians") \
	X(COS, "cos", 'f', "f", ANY, "The cosine of a radians") \
	X(FEQ, "feq", 'i', "ff", ANY, "a == b") \
	X(FNE, "fne", 'i', "ff", ANY, "a != b, which holds for NaN") \
	X(FLT, "flt", 'i', "ff", ANY, "a < b") \
	X(FGE, "fge", 'i', "ff", ANY, "a >= b") \
	X(IADD, "iadd", 'i', "ii", ANY, "a + b") \
	X(ISUB, "isub", 'i', "ii", ANY, "a - b") \
	X(IMUL, "imul", 'i', "ii", ANY, "The low half of a * b") \
	X(IMULH, "imulh", 'i', "ii", ANY, "The high half of a * b, signed") \
	X(UMULH, "umulh", 'i', "ii", ANY, "The high half of a * b, unsigned") \
	X(IMIN, "imin", 'i', "ii", ANY, "The lesser, signed") \
	X(IMAX, "imax", 'i', "ii", ANY, "The greater, signed") \
	X(UMIN, "umin", 'i', "ii", ANY, "The lesser, unsigned") \
	X(UMAX, "umax", 'i', "ii", ANY, "The greater, unsigned") \
	X(AND, "and", 'i', "ii", ANY, "Bitwise and") \
	X(OR, "or", 'i', "ii", ANY, "Bitwise or") \
	X(XOR, "xor", 'i', "ii", ANY, "Bitwise exclusive or") \
	X(NOT, "not", 'i', "i", ANY, "Bitwise complement") \
	X(SHL, "shl", 'i', "ii", ANY, "a shifted left by b modulo 32") \
	X(ISHR, "ishr", 'i', "ii", ANY, "a shifted right by b modulo 32, signed") \
	X(USHR, "ushr", 'i', "ii", ANY, "a shifted right by b modulo 32, unsigned") \
	X(IEQ, "ieq", 'i', "ii", ANY, "a == b") \
	X(INE, "ine", 'i', "ii", ANY, "a != b") \
	X(ILT, "ilt", 'i', "ii", ANY, "a < b, signed") \
	X(IGE, "ige", 'i', "ii", ANY, "a >= b, signed") \
	X(ULT, "ult", 'i', "ii", ANY, "a < b, unsigned") \
	X(UGE, "uge", 'i', "ii", ANY, "a >= b, unsigned") \
	X(F2I, "f2i", 'i', "f", ANY, "a truncated to a signed integer; saturates, and NaN gives 0") \
	X(F2U, "f2u", 'i', "f", ANY, "a truncated to an unsigned integer; saturates, and NaN gives 0") \
	X(I2F, "i2f", 'f', "i", ANY, "Signed a as a float") \
	X(U2F, "u2f", 'f', "i", ANY, "Unsigned a as a float") \
	X(F2H, "f2h", 'i', "f", ANY, "a as a half float, in the low 16 bits") \
	X(H2F, "h2f", 'f', "i", ANY, "The half float in the low 16 bits of a") \
	X(DDX, "ddx", 'f', "f", FRAGMENT, "The change of a across its row of the quad") \
	X(DDY, "ddy", 'f', "f", FRAGMENT, "The change of a down its column of the quad") \
	X(IF, "if", '-', "i", ANY, "Run what follows where a holds") \
	X(ELSE, "else", '-', "", ANY, "Run what follows where it did not") \
	X(ENDIF, "endif", '-', "", ANY, "End an if") \
	X(LOOP, "loop", '-', "", ANY, "Repeat what follows until a break") \
	X(BREAK, "break", '-', "", ANY, "Leave the innermost loop") \
	X(CONTINUE, "continue", '-', "", ANY, "Start its next iteration") \
	X(ENDLOOP, "endloop", '-', "", ANY, "End a loop") \
	X(DISCARD, "discard", '-', "i", FRAGMENT, "Drop the pixel if a holds; it runs on as a helper") \
	X(LOAD, "load", 'x', "Bi", ANY, "Word b of buffer a") \
	X(STORE, "store", '-', "Bix", VERTEX, "Write c to word b of buffer a") \
	X(LOAD_SCRATCH, "load_scratch", 'x', "i", ANY, "Scratch word a, or 0 past the end") \
	X(STORE_SCRATCH, "store_scratch", '-', "ix", ANY, "Write b to scratch word a, if there is one") \
	X(SAMPLE, "sample", '4', "T4", FRAGMENT, "Texture a at b, with the quad's level of detail") \
	X(SAMPLE_BIAS, "sample_bias", '4', "T4f", FRAGMENT, "The same, with c added to that level") \
	X(SAMPLE_LOD, "sample_lod", '4', "T4f", ANY, "Texture a at b, at level of detail c") \
	X(SAMPLE_GRAD, "sample_grad", '4', "T46", ANY, "Texture a at b; c is three gradients in x, then three in y") \
	X(FETCH, "fetch", '4', "T4i", ANY, "The texel at integers b of level c, or 0 outside") \
	X(TEXTURE_SIZE, "texture_size", '4', "Ti", ANY, "Width, height and depth of level b, and the number of levels") \
	X(READ_TARGET, "read_target", '4', "C", FRAGMENT, "The first sample of this pixel in colour target a")
/* clang-format on */

/* Opcodes from here up are kept for compute: barriers, atomics, images and shared memory. */
#define VTILE_OP_COMPUTE_BASE 0xc0

#define VTILE_OP_ENUM(NAME, ...) VTILE_OP_##NAME,
enum vtile_op {
	VTILE_OPS(VTILE_OP_ENUM) VTILE_OP_COUNT
};

struct vtile_op_info {
	const char *mnemonic;
	const char *sources;
	char result;
	uint8_t stages;
};

#define VTILE_OP_INFO(NAME, mnemonic, result, sources, stages, meaning) \
	{ mnemonic, sources, result, VTILE_OP_##stages },

/* Describes @op, which must be below VTILE_OP_COUNT. */
static inline const struct vtile_op_info *vtile_op_info(unsigned int op)
{
	static const struct vtile_op_info ops[] = { VTILE_OPS(VTILE_OP_INFO) };

	return &ops[op];
}

/**
 * struct vtile_shader_info - What a valid shader uses; the masks have a bit for each slot.
 * @inputs: Attributes or varyings read.
 * @outputs: Varyings or colour targets written.
 * @textures: Textures used.
 * @buffers: Buffers used.
 * @buffers_stored: Buffers written.
 * @targets_read: Colour targets that a read_target names.
 * @discards: It has a discard.
 * @writes_depth: It writes VTILE_OUT_DEPTH.
 */
struct vtile_shader_info {
	uint16_t inputs;
	uint16_t outputs;
	uint16_t textures;
	uint16_t buffers;
	uint16_t buffers_stored;
	uint16_t targets_read;
	bool discards;
	bool writes_depth;
};

/**
 * struct vtile_shader_error - Why a shader is not valid.
 * @cause: A static string.
 * @instruction: The one at fault, from 0, or -1 for the header.
 */
struct vtile_shader_error {
	const char *cause;
	int instruction;
};

/**
 * vtile_shader_validate() - Check a shader and find what it uses.
 * @code: The shader, aligned to 4 bytes.
 * @size: Its bytes.
 * @info: Filled if it is valid.
 * @error: Filled if it is not.
 *
 * Return: whether it is valid.
 */
bool vtile_shader_validate(const void *code, size_t size, struct vtile_shader_info *info,
			   struct vtile_shader_error *error);

#endif /* VTILE_ISA_H */
