// SPDX-License-Identifier: MIT
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "syntax.h"

/* Prints the fewest digits that read back as @value, in a form that no integer has. */
static void print_float(FILE *out, float value)
{
	char text[32];

	for (int digits = FLT_DIG; digits <= FLT_DECIMAL_DIG; digits++) {
		snprintf(text, sizeof(text), "%.*g", digits, (double)value);
		if (strtof(text, NULL) == value)
			break;
	}
	fprintf(out, "%s%s", text, strpbrk(text, ".e") ? "" : ".0");
}

static void print_number(FILE *out, uint32_t bits, char type)
{
	float value;

	memcpy(&value, &bits, sizeof(value));
	if (type == 'f' && (isnormal(value) || !(bits << 1)))
		print_float(out, value);
	else if (type == 'x' && fabsf(value) > 1e-9f && fabsf(value) < 1e9f)
		print_float(out, value);
	else if (type != 'f' && (int32_t)bits >= -UINT16_MAX && (int32_t)bits <= UINT16_MAX)
		fprintf(out, "%d", (int32_t)bits);
	else
		fprintf(out, "0x%08x", bits);
}

static int texel_offset(uint32_t control, unsigned int axis)
{
	return (int32_t)(control << (20 - 4 * axis)) >> 28;
}

static void print_immediate(FILE *out, uint32_t value, char type)
{
	if (type == 'T' && value >= VTILE_MAX_TEXTURES)
		fprintf(out, "t%u(%d, %d, %d)", value & 0xff, texel_offset(value, 0),
			texel_offset(value, 1), texel_offset(value, 2));
	else if (type == 'T')
		fprintf(out, "t%u", value);
	else if (type == 'B')
		fprintf(out, "b%u", value);
	else if (type == 'C')
		fprintf(out, "rt%u", value);
	else
		print_number(out, value, type);
}

static void print_register(FILE *out, uint32_t first, char type)
{
	fprintf(out, "r%u", first);
	if (type_width(type) > 1)
		fprintf(out, "..%u", first + type_width(type) - 1);
}

static void print_source(FILE *out, enum vtile_source_kind kind, uint32_t value, char type)
{
	if (kind == VTILE_SRC_REGISTER)
		print_register(out, value, type);
	else if (kind == VTILE_SRC_IMMEDIATE)
		print_immediate(out, value, type);
	else if (kind == VTILE_SRC_CONSTANT)
		fprintf(out, "c%u[%u]", value >> 16, value & UINT16_MAX);
	else if (value >= VTILE_IN_VERTEX_ID)
		fputs(system_value_names[value - VTILE_IN_VERTEX_ID], out);
	else
		fprintf(out, "in%u.%c", value / 4, COMPONENTS[value % 4]);
}

static void print_destination(FILE *out, const struct vtile_instruction *instr, char type)
{
	if (!(instr->mode & VTILE_MODE_OUTPUT))
		print_register(out, instr->dst, type);
	else if (instr->dst == VTILE_OUT_DEPTH)
		fputs("depth", out);
	else if (instr->dst >= VTILE_OUT_POSITION)
		fprintf(out, "position.%c", COMPONENTS[instr->dst % 4]);
	else
		fprintf(out, "out%u.%c", instr->dst / 4u, COMPONENTS[instr->dst % 4]);
}

static void print_instruction(FILE *out, const struct vtile_instruction *instr, int depth)
{
	const struct vtile_op_info *op = vtile_op_info(instr->op);

	fprintf(out, "%*s%s%s", 4 * depth, "", op->mnemonic,
		instr->mode & VTILE_MODE_SATURATE ? ".sat" : "");
	if (op->result != '-') {
		fputc(' ', out);
		print_destination(out, instr, op->result);
	}
	for (unsigned int n = 0; op->sources[n]; n++) {
		fputs(n || op->result != '-' ? ", " : " ", out);
		print_source(out, vtile_source_kind(instr, n), instr->src[n], op->sources[n]);
	}
	fputc('\n', out);
}

static void print_varyings(FILE *out, const char *directive, uint32_t mask)
{
	for (; mask; mask &= mask - 1)
		fprintf(out, ".%s in%d\n", directive, __builtin_ctz(mask));
}

static void print_shader(FILE *out, const struct vtile_shader_header *header)
{
	const struct vtile_instruction *instr = (const void *)(header + 1);
	int depth = 0;

	fprintf(out, ".%s\n.registers %u\n", stage_names[header->stage], header->registers);
	if (header->scratch)
		fprintf(out, ".scratch %u\n", header->scratch);
	print_varyings(out, "flat", header->flat);
	print_varyings(out, "linear", header->linear);
	print_varyings(out, "centroid", header->centroid);
	for (uint32_t i = 0; i < header->instructions; i++) {
		unsigned int op = instr[i].op;

		depth -= op == VTILE_OP_ELSE || op == VTILE_OP_ENDIF || op == VTILE_OP_ENDLOOP;
		print_instruction(out, &instr[i], depth);
		depth += op == VTILE_OP_ELSE || op == VTILE_OP_IF || op == VTILE_OP_LOOP;
	}
}

static char *shader_text(const void *code)
{
	char *text = NULL;
	locale_t locale;
	size_t length;
	FILE *out = open_memstream(&text, &length);

	if (!out)
		return NULL;
	locale = enter_c_locale();
	print_shader(out, code);
	leave_c_locale(locale);
	if (!fclose(out))
		return text;
	free(text);
	return NULL;
}

char *vtile_disassemble(const void *code, size_t size, struct vtile_asm_error *error)
{
	struct vtile_shader_error invalid = { "out of memory", -1 };
	struct vtile_shader_info info;
	char *text = NULL;

	if (vtile_shader_validate(code, size, &info, &invalid))
		text = shader_text(code);
	if (text)
		return text;

	error->line = 0;
	if (invalid.instruction < 0)
		snprintf(error->message, sizeof(error->message), "%s", invalid.cause);
	else
		snprintf(error->message, sizeof(error->message), "instruction %d: %s",
			 invalid.instruction, invalid.cause);
	return NULL;
}
