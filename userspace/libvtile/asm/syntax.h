/* SPDX-License-Identifier: MIT */
#ifndef VTILE_ASM_SYNTAX_H
#define VTILE_ASM_SYNTAX_H

/* The spellings that the assembler and the disassembler share. */

#include <locale.h>

#include <vtile/asm.h>

#define COMPONENTS "xyzw"

static const char *const stage_names[VTILE_STAGE_COUNT] = {
	[VTILE_STAGE_VERTEX] = "vertex",
	[VTILE_STAGE_FRAGMENT] = "fragment",
};

/* In the order of enum vtile_input, from VTILE_IN_VERTEX_ID. */
static const char *const system_value_names[VTILE_IN_COUNT - VTILE_IN_VERTEX_ID] = {
	"vertex_id", "instance_id", "frag_x", "frag_y", "frag_z", "frag_w", "front_facing",
};

/* How many registers in a row an operand of @type, a letter of VTILE_OPS(), stands for. */
static inline unsigned int type_width(char type)
{
	return type == '4' || type == '6' ? type - '0' : 1;
}

/* Numbers have a decimal point whatever the program's locale. */
static inline locale_t enter_c_locale(void)
{
	return uselocale(newlocale(LC_ALL_MASK, "C", NULL));
}

static inline void leave_c_locale(locale_t previous)
{
	freelocale(uselocale(previous));
}

#endif /* VTILE_ASM_SYNTAX_H */
