// SPDX-License-Identifier: MIT
/* Tokens, operands and the names that stand for them. */
#include <ctype.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "parser.h"

#define DIGITS "0123456789"

bool vtile_parse_fail(struct parser *parser, const char *format, ...)
{
	va_list args;

	parser->error->line = parser->line;
	va_start(args, format);
	vsnprintf(parser->error->message, sizeof(parser->error->message), format, args);
	va_end(args);
	return false;
}

char vtile_parse_peek(struct parser *parser)
{
	while (isspace((unsigned char)*parser->at))
		parser->at++;
	return *parser->at;
}

bool vtile_parse_expected(struct parser *parser, const char *what)
{
	unsigned char next = vtile_parse_peek(parser);
	int length = 0;

	if (!next)
		return vtile_parse_fail(parser, "expected %s", what);
	if (!isgraph(next))
		return vtile_parse_fail(parser, "expected %s, not byte 0x%02x", what, next);
	while (length < MAX_NAME_LENGTH && isgraph((unsigned char)parser->at[length]))
		length++;
	return vtile_parse_fail(parser, "expected %s, not '%.*s'", what, length, parser->at);
}

bool vtile_parse_accept(struct parser *parser, const char *token)
{
	vtile_parse_peek(parser);
	if (strncmp(parser->at, token, strlen(token)) != 0)
		return false;
	parser->at += strlen(token);
	return true;
}

static bool expect(struct parser *parser, char token)
{
	const char text[] = { token, 0 }, quoted[] = { '\'', token, '\'', 0 };

	return vtile_parse_accept(parser, text) || vtile_parse_expected(parser, quoted);
}

bool vtile_parse_word(struct parser *parser, const char *what, char word[MAX_NAME_LENGTH + 1])
{
	size_t length = 0;

	word[0] = 0;
	if (!isalpha((unsigned char)vtile_parse_peek(parser)))
		return vtile_parse_expected(parser, what);
	while (isalnum((unsigned char)parser->at[length]) || parser->at[length] == '_')
		length++;
	if (length > MAX_NAME_LENGTH)
		return vtile_parse_fail(parser, "a name has at most %d characters",
					MAX_NAME_LENGTH);
	memcpy(word, parser->at, length);
	word[length] = 0;
	parser->at += length;
	return true;
}

bool vtile_parse_number(struct parser *parser, const char *what, uint32_t max, uint32_t *value)
{
	unsigned long long number;
	char *end;

	*value = 0;
	if (!isdigit((unsigned char)vtile_parse_peek(parser)))
		return vtile_parse_expected(parser, what);
	number = strtoull(parser->at, &end, 10);
	if (number > max)
		return vtile_parse_fail(parser, "%s must be from 0 to %u", what, max);
	parser->at = end;
	*value = number;
	return true;
}

static void set_run(struct operand *operand, enum operand_kind kind, uint32_t first,
		    unsigned int count)
{
	operand->kind = kind;
	operand->count = count;
	for (unsigned int i = 0; i < count; i++)
		operand->value[i] = first + i;
}

static bool parse_float(struct parser *parser, struct operand *operand)
{
	char *end;
	float value = strtof(parser->at, &end);

	if (isinf(value))
		return vtile_parse_fail(parser, "the number is too large for a float");
	set_run(operand, OPERAND_FLOAT, 0, 1);
	memcpy(operand->value, &value, sizeof(value));
	parser->at = end;
	return true;
}

static bool parse_literal(struct parser *parser, struct operand *operand)
{
	const char *digits = parser->at + (*parser->at == '-');
	bool hex = !strncasecmp(parser->at, "0x", 2);
	char after = digits[strspn(digits, DIGITS)];
	enum operand_kind kind;
	long long value;
	char *end;

	if (!isdigit((unsigned char)digits[*digits == '.']))
		return vtile_parse_expected(parser, "an operand");
	if (after == '.' || after == 'e' || after == 'E')
		return parse_float(parser, operand);

	value = strtoll(parser->at, &end, hex ? 16 : 10);
	if (value < INT32_MIN || value > UINT32_MAX)
		return vtile_parse_fail(parser, "the number does not fit in 32 bits");
	kind = value < 0 ? OPERAND_NEGATIVE_INTEGER : OPERAND_INTEGER;
	set_run(operand, hex ? OPERAND_BITS : kind, value, 1);
	parser->at = end;
	return true;
}

/* Parses the "..last" that may follow a register or a constant. */
static bool parse_range(struct parser *parser, struct operand *operand, uint32_t first,
			uint32_t max)
{
	uint32_t last = first;

	if (vtile_parse_accept(parser, "..") &&
	    !vtile_parse_number(parser, "the end of a range", max, &last))
		return false;
	if (last < first || last - first >= MAX_COMPONENTS)
		return vtile_parse_fail(parser, "a range runs upwards over at most %d components",
					MAX_COMPONENTS);
	set_run(operand, operand->kind, operand->value[0], last - first + 1);
	return true;
}

static bool parse_constant(struct parser *parser, struct operand *operand)
{
	uint32_t word;

	if (!expect(parser, '[') || !vtile_parse_number(parser, "a word", UINT16_MAX, &word))
		return false;
	operand->value[0] = VTILE_CONSTANT(operand->value[0], word);
	return parse_range(parser, operand, word, UINT16_MAX) && expect(parser, ']');
}

static bool parse_texel_offsets(struct parser *parser, struct operand *operand)
{
	int offset[3] = { 0 };

	if (!vtile_parse_accept(parser, "("))
		return true;
	for (int i = 0; i < 3 && (!i || vtile_parse_accept(parser, ",")); i++) {
		bool negative = vtile_parse_accept(parser, "-");
		uint32_t size;

		if (!vtile_parse_number(parser, "an offset", 7 + negative, &size))
			return vtile_parse_fail(parser, "a texel offset must be from -8 to 7");
		offset[i] = negative ? -(int)size : (int)size;
	}
	operand->value[0] = VTILE_TEXTURE_CONTROL(operand->value[0], offset[0], offset[1],
						  offset[2]);
	return expect(parser, ')');
}

/* The operands that are a prefix and a number. */
static const struct family {
	const char *prefix;
	enum operand_kind kind;
	uint32_t members;
	unsigned int components;
} families[] = {
	{ "r", OPERAND_REGISTER, VTILE_MAX_REGISTERS, 1 },
	{ "c", OPERAND_CONSTANT, VTILE_MAX_BUFFERS, 1 },
	{ "in", OPERAND_INPUT, VTILE_MAX_VARYINGS, 4 },
	{ "out", OPERAND_OUTPUT, VTILE_MAX_VARYINGS, 4 },
	{ "t", OPERAND_TEXTURE, VTILE_MAX_TEXTURES, 1 },
	{ "b", OPERAND_BUFFER, VTILE_MAX_BUFFERS, 1 },
	{ "rt", OPERAND_TARGET, VTILE_COLOR_SLOTS, 1 },
	{ 0 },
};

static const struct family *find_family(const char *word)
{
	size_t letters = strcspn(word, DIGITS);
	const char *number = word + letters;

	if (!*number || number[strspn(number, DIGITS)])
		return NULL;
	for (const struct family *family = families; family->prefix; family++)
		if (strlen(family->prefix) == letters && !strncmp(word, family->prefix, letters))
			return family;
	return NULL;
}

static bool parse_member(struct parser *parser, const struct family *family, const char *word,
			 struct operand *operand)
{
	unsigned long long index = strtoull(word + strlen(family->prefix), NULL, 10);

	if (index >= family->members)
		return vtile_parse_fail(parser, "there is no %s; the last is %s%u", word,
					family->prefix, family->members - 1);
	set_run(operand, family->kind, index * family->components, family->components);
	switch (family->kind) {
	case OPERAND_REGISTER:
		return parse_range(parser, operand, index, family->members - 1);
	case OPERAND_CONSTANT:
		return parse_constant(parser, operand);
	case OPERAND_TEXTURE:
		return parse_texel_offsets(parser, operand);
	default:
		return true;
	}
}

static bool find_name(const struct parser *parser, const char *word, struct operand *operand)
{
	operand->count = 0;
	if (!strcmp(word, "position"))
		set_run(operand, OPERAND_OUTPUT, VTILE_OUT_POSITION, 4);
	if (!strcmp(word, "depth"))
		set_run(operand, OPERAND_OUTPUT, VTILE_OUT_DEPTH, 1);
	for (uint32_t input = VTILE_IN_VERTEX_ID; input < VTILE_IN_COUNT; input++)
		if (!strcmp(word, system_value_names[input - VTILE_IN_VERTEX_ID]))
			set_run(operand, OPERAND_INPUT, input, 1);
	for (unsigned int i = 0; !operand->count && i < parser->name_count; i++)
		if (!strcmp(word, parser->names[i].text))
			*operand = parser->names[i].operand;
	return operand->count;
}

static bool parse_swizzle(struct parser *parser, struct operand *operand)
{
	const struct operand whole = *operand;
	char word[MAX_NAME_LENGTH + 1];

	if (!vtile_parse_accept(parser, "."))
		return true;
	if (!vtile_parse_word(parser, "components", word))
		return false;
	if (strlen(word) > MAX_COMPONENTS)
		return vtile_parse_fail(parser, "more than %d components", MAX_COMPONENTS);
	for (operand->count = 0; word[operand->count]; operand->count++) {
		const char *found = strchr(COMPONENTS, word[operand->count]);

		if (!found || (size_t)(found - COMPONENTS) >= whole.count)
			return vtile_parse_fail(parser, "there is no component '%c' among '%.*s'",
						word[operand->count], (int)whole.count, COMPONENTS);
		operand->value[operand->count] = whole.value[found - COMPONENTS];
	}
	return true;
}

bool vtile_parse_operand(struct parser *parser, struct operand *operand)
{
	char word[MAX_NAME_LENGTH + 1];
	const struct family *family;

	if (!isalpha((unsigned char)vtile_parse_peek(parser)))
		return parse_literal(parser, operand);
	if (!vtile_parse_word(parser, "an operand", word))
		return false;
	family = find_family(word);
	if (family && !parse_member(parser, family, word, operand))
		return false;
	if (!family && !find_name(parser, word, operand))
		return vtile_parse_fail(parser, "unknown operand '%s'", word);
	return parse_swizzle(parser, operand);
}

bool vtile_parse_definition(struct parser *parser)
{
	struct name name;

	if (!vtile_parse_word(parser, "a name", name.text))
		return false;
	if (find_family(name.text) || find_name(parser, name.text, &name.operand))
		return vtile_parse_fail(parser, "'%s' already has a meaning", name.text);
	if (parser->name_count == MAX_NAMES)
		return vtile_parse_fail(parser, "more than %d names", MAX_NAMES);
	if (!vtile_parse_operand(parser, &name.operand))
		return false;
	parser->names[parser->name_count++] = name;
	return true;
}
