// SPDX-License-Identifier: MIT
/* Statements: directives, and instructions over one or more components. */
#include <stdlib.h>
#include <string.h>

#include "parser.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

struct assembler {
	struct parser parser;
	struct vtile_encoder encoder;
	bool has_stage;
	unsigned int lines[VTILE_MAX_INSTRUCTIONS];
};

/* An instruction as written, which stands for one for each of its components. */
struct statement {
	struct vtile_instruction base;
	const struct vtile_op_info *op;
	unsigned int components;
	struct operand dst;
	struct operand src[3];
};

static bool parse_varyings(struct parser *parser, uint32_t *mask)
{
	struct operand input;

	do {
		if (!vtile_parse_operand(parser, &input))
			return false;
		if (input.kind != OPERAND_INPUT || input.count != 4 ||
		    input.value[0] >= VTILE_IN_VERTEX_ID)
			return vtile_parse_fail(parser, "expected a whole varying, such as in0");
		*mask |= 1u << input.value[0] / 4;
	} while (vtile_parse_accept(parser, ","));
	return true;
}

static bool parse_registers(struct parser *parser, struct vtile_shader_header *header)
{
	uint32_t count;

	if (!vtile_parse_number(parser, "a register count", VTILE_MAX_REGISTERS, &count))
		return false;
	if (count > header->registers)
		header->registers = count;
	return true;
}

static bool parse_directive(struct assembler *as)
{
	struct vtile_shader_header *header = &as->encoder.header;
	struct parser *parser = &as->parser;
	char word[MAX_NAME_LENGTH + 1];

	if (!vtile_parse_word(parser, "a directive", word))
		return false;
	for (unsigned int stage = 0; stage < VTILE_STAGE_COUNT; stage++) {
		if (strcmp(word, stage_names[stage]) != 0)
			continue;
		if (as->has_stage)
			return vtile_parse_fail(parser, "the stage is already set");
		as->has_stage = true;
		header->stage = stage;
		return true;
	}
	if (!strcmp(word, "define"))
		return vtile_parse_definition(parser);
	if (!strcmp(word, "registers"))
		return parse_registers(parser, header);
	if (!strcmp(word, "scratch"))
		return vtile_parse_number(parser, "a scratch size", VTILE_MAX_SCRATCH,
					  &header->scratch);
	if (!strcmp(word, "flat"))
		return parse_varyings(parser, &header->flat);
	if (!strcmp(word, "linear"))
		return parse_varyings(parser, &header->linear);
	if (!strcmp(word, "centroid"))
		return parse_varyings(parser, &header->centroid);
	return vtile_parse_fail(parser, "unknown directive '.%s'", word);
}

static bool parse_mnemonic(struct parser *parser, struct statement *statement)
{
	char word[MAX_NAME_LENGTH + 1];

	if (!vtile_parse_word(parser, "an instruction", word))
		return false;
	if (vtile_parse_accept(parser, ".sat"))
		statement->base.mode |= VTILE_MODE_SATURATE;
	for (unsigned int op = 0; op < VTILE_OP_COUNT; op++) {
		statement->base.op = op;
		statement->op = vtile_op_info(op);
		if (!strcmp(word, statement->op->mnemonic))
			return true;
	}
	return vtile_parse_fail(parser, "unknown instruction '%s'", word);
}

/* A run of registers is named by its first, or in full. */
static bool reduce_run(struct parser *parser, struct operand *operand, char type)
{
	unsigned int width = type_width(type);
	bool valid = operand->count == 1 || operand->count == width;

	if (width == 1)
		return true;
	for (unsigned int i = 0; i < operand->count; i++)
		valid &= operand->value[i] == operand->value[0] + i;
	if (!valid || operand->kind != OPERAND_REGISTER)
		return vtile_parse_fail(parser, "expected %u registers in a row", width);
	operand->count = 1;
	return true;
}

static bool parse_destination(struct parser *parser, struct statement *statement)
{
	struct operand *dst = &statement->dst;

	if (!vtile_parse_operand(parser, dst) || !reduce_run(parser, dst, statement->op->result))
		return false;
	if (dst->kind == OPERAND_OUTPUT)
		statement->base.mode |= VTILE_MODE_OUTPUT;
	else if (dst->kind != OPERAND_REGISTER)
		return vtile_parse_fail(parser, "the result must go to a register or an output");
	statement->components = dst->count;
	return true;
}

static void integer_to_float(struct operand *operand)
{
	for (unsigned int i = 0; i < operand->count; i++) {
		uint32_t *bits = &operand->value[i];
		float value = operand->kind == OPERAND_INTEGER ? (float)*bits :
								 (float)(int32_t)*bits;

		memcpy(bits, &value, sizeof(value));
	}
}

/* Returns what a source of @type should have been, or NULL if @kind will do. */
static const char *mismatch(char type, enum operand_kind kind)
{
	if (type == 'T')
		return kind == OPERAND_TEXTURE ? NULL : "a texture, such as t0";
	if (type == 'B')
		return kind == OPERAND_BUFFER ? NULL : "a buffer, such as b0";
	if (type == 'C')
		return kind == OPERAND_TARGET ? NULL : "a colour target, such as rt0";
	if (kind == OPERAND_OUTPUT || kind >= OPERAND_TEXTURE)
		return "a register, a constant, an input or a number";
	return type == 'i' && kind == OPERAND_FLOAT ? "an integer" : NULL;
}

static enum vtile_source_kind source_kind(enum operand_kind kind)
{
	switch (kind) {
	case OPERAND_REGISTER:
		return VTILE_SRC_REGISTER;
	case OPERAND_CONSTANT:
		return VTILE_SRC_CONSTANT;
	case OPERAND_INPUT:
		return VTILE_SRC_INPUT;
	default:
		return VTILE_SRC_IMMEDIATE;
	}
}

static bool parse_source(struct parser *parser, struct statement *statement, unsigned int n)
{
	struct operand *src = &statement->src[n];
	char type = statement->op->sources[n];
	const char *wanted;

	if (!vtile_parse_operand(parser, src) || !reduce_run(parser, src, type))
		return false;
	wanted = mismatch(type, src->kind);
	if (wanted)
		return vtile_parse_fail(parser, "source %u of %s must be %s", n + 1,
					statement->op->mnemonic, wanted);
	if (src->count != 1 && src->count != statement->components)
		return vtile_parse_fail(parser, "source %u has %u components where %u should be",
					n + 1, src->count, statement->components);
	if (type == 'f' && (src->kind == OPERAND_INTEGER || src->kind == OPERAND_NEGATIVE_INTEGER))
		integer_to_float(src);
	statement->base.mode |= VTILE_MODE_SOURCE(n, source_kind(src->kind));
	return true;
}

static bool parse_operands(struct parser *parser, struct statement *statement)
{
	unsigned int results = statement->op->result != '-';
	unsigned int count = results + strlen(statement->op->sources);

	for (unsigned int i = 0; i < count; i++) {
		if (!vtile_parse_peek(parser))
			goto wrong_count;
		if (i && !vtile_parse_accept(parser, ","))
			return vtile_parse_expected(parser, "','");
		if (i < results ? !parse_destination(parser, statement) :
				  !parse_source(parser, statement, i - results))
			return false;
	}
	if (vtile_parse_peek(parser) != ',')
		return true;
wrong_count:
	return vtile_parse_fail(parser, "%s takes %u operand%s", statement->op->mnemonic, count,
				count == 1 ? "" : "s");
}

static bool overwritten(const struct statement *statement, unsigned int component, uint32_t reg)
{
	for (unsigned int i = 0; i < component; i++)
		if (statement->dst.kind == OPERAND_REGISTER && statement->dst.value[i] == reg)
			return true;
	return false;
}

static bool encode_component(struct assembler *as, const struct statement *statement,
			     unsigned int component)
{
	struct vtile_instruction instr = statement->base;
	uint32_t index = as->encoder.header.instructions;

	instr.dst = statement->dst.value[component];
	for (unsigned int n = 0; statement->op->sources[n]; n++) {
		const struct operand *src = &statement->src[n];

		instr.src[n] = src->value[src->count == 1 ? 0 : component];
		if (src->kind == OPERAND_REGISTER &&
		    overwritten(statement, component, instr.src[n]))
			return vtile_parse_fail(&as->parser,
						"r%u is read after an earlier component wrote it",
						instr.src[n]);
	}
	if (index == VTILE_MAX_INSTRUCTIONS)
		return vtile_parse_fail(&as->parser, "more than %u instructions", index);
	as->lines[index] = as->parser.line;
	vtile_encode(&as->encoder, &instr);
	return true;
}

static bool parse_instruction(struct assembler *as)
{
	struct statement statement = { .components = 1 };
	struct parser *parser = &as->parser;

	if (!as->has_stage)
		return vtile_parse_expected(parser, ".vertex or .fragment");
	if (!parse_mnemonic(parser, &statement) || !parse_operands(parser, &statement))
		return false;
	for (unsigned int i = 0; i < statement.components; i++)
		if (!encode_component(as, &statement, i))
			return false;
	return true;
}

static bool parse_line(struct assembler *as, char *line)
{
	struct parser *parser = &as->parser;
	char *comment = strstr(line, "//");

	if (comment)
		*comment = 0;
	while ((parser->at = strsep(&line, ";"))) {
		if (!vtile_parse_peek(parser))
			continue;
		if (vtile_parse_accept(parser, ".") ? !parse_directive(as) : !parse_instruction(as))
			return false;
		if (vtile_parse_peek(parser))
			return vtile_parse_expected(parser, "the end of the statement");
	}
	return true;
}

static bool parse_text(struct assembler *as, char *text, size_t length)
{
	struct parser *parser = &as->parser;

	if (strlen(text) != length)
		return vtile_parse_fail(parser, "not UTF-8 text: it has a zero byte");
	if (!strncmp(text, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)))
		text += strlen(BYTE_ORDER_MARK);
	while (text) {
		char *line = text;

		text = strpbrk(line, "\r\n");
		if (text) {
			size_t ending = strncmp(text, "\r\n", 2) ? 1 : 2;

			*text = 0;
			text += ending;
		}
		parser->line++;
		if (!parse_line(as, line))
			return false;
	}
	parser->line = 0;
	return as->has_stage || vtile_parse_fail(parser, "there is no .vertex or .fragment");
}

static void *finish(struct assembler *as, size_t *size)
{
	struct vtile_shader_error error;
	void *code = vtile_encoder_finish(&as->encoder, size, &error);

	if (!code) {
		if ((uint32_t)error.instruction < as->encoder.header.instructions)
			as->parser.line = as->lines[error.instruction];
		vtile_parse_fail(&as->parser, "%s", error.cause);
	}
	return code;
}

void *vtile_assemble(const char *text, size_t length, size_t *size, struct vtile_asm_error *error)
{
	struct assembler *as = calloc(1, sizeof(*as));
	locale_t locale = enter_c_locale();
	char *copy = strndup(text, length);
	void *code = NULL;

	if (as && copy) {
		as->parser.error = error;
		if (parse_text(as, copy, length))
			code = finish(as, size);
		else
			free(as->encoder.code);
	} else {
		*error = (struct vtile_asm_error){ .message = "out of memory" };
	}
	leave_c_locale(locale);
	free(copy);
	free(as);
	return code;
}
