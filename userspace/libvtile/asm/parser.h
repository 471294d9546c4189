/* SPDX-License-Identifier: MIT */
#ifndef VTILE_ASM_PARSER_H
#define VTILE_ASM_PARSER_H

#include "syntax.h"

#define MAX_COMPONENTS 16
#define MAX_NAMES 1024
#define MAX_NAME_LENGTH 31

enum operand_kind {
	OPERAND_REGISTER,
	OPERAND_CONSTANT,
	OPERAND_INPUT,
	OPERAND_OUTPUT,
	OPERAND_BITS, /* hexadecimal, which suits any type */
	OPERAND_INTEGER,
	OPERAND_NEGATIVE_INTEGER,
	OPERAND_FLOAT,
	OPERAND_TEXTURE,
	OPERAND_BUFFER,
	OPERAND_TARGET,
};

struct operand {
	enum operand_kind kind;
	unsigned int count;
	uint32_t value[MAX_COMPONENTS];
};

struct name {
	char text[MAX_NAME_LENGTH + 1];
	struct operand operand;
};

struct parser {
	const char *at; /* in one statement, which ends with a zero byte */
	unsigned int line;
	struct vtile_asm_error *error;
	unsigned int name_count;
	struct name names[MAX_NAMES];
};

/* Those that return bool, apart from vtile_parse_accept(), have set the error if it is false. */
__attribute__((format(printf, 2, 3))) bool vtile_parse_fail(struct parser *parser,
							    const char *format, ...);
bool vtile_parse_expected(struct parser *parser, const char *what);
bool vtile_parse_accept(struct parser *parser, const char *token);
char vtile_parse_peek(struct parser *parser);
bool vtile_parse_word(struct parser *parser, const char *what, char word[MAX_NAME_LENGTH + 1]);
bool vtile_parse_number(struct parser *parser, const char *what, uint32_t max, uint32_t *value);
bool vtile_parse_operand(struct parser *parser, struct operand *operand);
bool vtile_parse_definition(struct parser *parser);

#endif /* VTILE_ASM_PARSER_H */
