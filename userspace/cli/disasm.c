// SPDX-License-Identifier: MIT
#include "cli.h"

#define MAX_SHADER_SIZE                       \
	(sizeof(struct vtile_shader_header) + \
	 VTILE_MAX_INSTRUCTIONS * sizeof(struct vtile_instruction))

static void print_help(void)
{
	puts("Usage: vtile disasm FILE [-o FILE]\n\n"
	     "Print a shader as text that assembles to the same bytes.\n"
	     "A FILE of - is the standard input or output.\n\n"
	     "  -o, --output FILE    where the text goes (default: -)");
}

static int run(int argc, char **argv)
{
	g_autoptr(GBytes) code = NULL;
	g_autofree char *text = NULL;
	struct vtile_asm_error error;
	const char *input, *output;

	parse_filter_options(argc, argv, &input, &output);
	code = read_input(input, MAX_SHADER_SIZE);
	text = vtile_disassemble(g_bytes_get_data(code, NULL), g_bytes_get_size(code), &error);
	if (!text)
		die("%s: not a valid shader: %s", input, error.message);
	write_output(output, text, strlen(text));
	return EXIT_SUCCESS;
}

const struct command disasm_command = { "disasm", "disassemble a shader", print_help, run };
