// SPDX-License-Identifier: MIT
#include <unistd.h>

#include "cli.h"

#define MAX_SOURCE_SIZE (16 << 20)

static void print_help(void)
{
	puts("Usage: vtile asm FILE [-o FILE]\n\n"
	     "Assemble and validate a shader. A FILE of - is the standard input or output.\n\n"
	     "  -o, --output FILE    where the binary goes (default: -)");
}

static int run(int argc, char **argv)
{
	g_autoptr(GBytes) text = NULL;
	g_autofree void *code = NULL;
	struct vtile_asm_error error;
	const char *input, *output;
	size_t size;

	parse_filter_options(argc, argv, &input, &output);
	text = read_input(input, MAX_SOURCE_SIZE);
	code = vtile_assemble(g_bytes_get_data(text, NULL), g_bytes_get_size(text), &size, &error);
	if (!code && error.line)
		die("%s:%u: %s", input, error.line, error.message);
	if (!code)
		die("%s: %s", input, error.message);
	if (is_standard_output(output) && isatty(STDOUT_FILENO))
		die_usage("the shader is valid, but a terminal is no place for it: use -o");
	write_output(output, code, size);
	return EXIT_SUCCESS;
}

const struct command asm_command = { "asm", "assemble a shader", print_help, run };
