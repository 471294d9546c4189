// SPDX-License-Identifier: MIT
#include <errno.h>

#include "cli.h"

static const struct command *const commands[] = {
	&info_command, &render_command, &stat_command, &asm_command, &disasm_command,
};

static const struct command *current;

static void print_help(void)
{
	puts("Usage: vtile COMMAND [OPTION...]\n\nUse and inspect the vtile GPU.\n");
	for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
		printf("  %-8s %s\n", commands[i]->name, commands[i]->summary);
	puts("\nEach command takes --help and --version.");
}

/* Libraries' messages may quote a file's bytes, or run over several lines. */
__attribute__((format(printf, 1, 0))) static void print_message(const char *format, va_list args,
								const char *ending)
{
	g_autofree char *text = g_strchomp(g_strdup_vprintf(format, args));

	for (char *c = text; *c; c++)
		if (g_ascii_iscntrl(*c))
			*c = ' ';
	fprintf(stderr, "vtile: %s%s\n", text, ending);
}

void complain(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	print_message(format, args, "");
	va_end(args);
}

void die(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	print_message(format, args, "");
	va_end(args);
	exit(EXIT_FAILURE);
}

void die_usage(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	print_message(format, args, "; try --help");
	va_end(args);
	exit(EXIT_USAGE);
}

void check(bool success)
{
	if (!success)
		die("%s", vtile_error());
}

__attribute__((noreturn)) static void finish(int status)
{
	if (fflush(stdout) || ferror(stdout))
		die("cannot write to the standard output: %s", strerror(errno));
	exit(status);
}

int next_option(int argc, char **argv, const char *letters, const struct option *options)
{
	int option = getopt_long(argc, argv, letters, options, NULL);

	switch (option) {
	case 'h':
		(current ? current->print_help : print_help)();
		finish(EXIT_SUCCESS);
	case 'V':
		puts("vtile " VTILE_VERSION);
		finish(EXIT_SUCCESS);
	case ':':
		die_usage("%s needs a value", argv[optind - 1]);
	case '?':
		if (optopt && !g_str_has_prefix(argv[optind - 1], "--"))
			die_usage("unknown option '-%c'", optopt);
		die_usage("unknown option '%s'", argv[optind - 1]);
	default:
		return option;
	}
}

const char *operand(int argc, char **argv, int most)
{
	if (argc - optind > most)
		die_usage("unexpected argument '%s'", argv[optind + most]);
	return argv[optind];
}

int main(int argc, char **argv)
{
	static const struct option options[] = { COMMON_OPTIONS };
	int first;

	next_option(argc, argv, "+" COMMON_LETTERS, options);
	first = optind;
	if (first == argc)
		die_usage("name a command");
	for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
		if (!strcmp(argv[first], commands[i]->name))
			current = commands[i];
	if (!current)
		die_usage("unknown command '%s'", argv[first]);
	optind = 0;
	finish(current->run(argc - first, argv + first));
}
