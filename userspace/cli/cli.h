/* SPDX-License-Identifier: MIT */
#ifndef CLI_H
#define CLI_H

#include <getopt.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

#include <glib.h>

#include <vtile/vtile.h>

#define EXIT_USAGE 2

struct command {
	const char *name;
	const char *summary;
	void (*print_help)(void);
	int (*run)(int argc, char **argv);
};

extern const struct command info_command, render_command, stat_command, asm_command, disasm_command;

/* Each prints one line on the standard error. */
__attribute__((format(printf, 1, 2))) void complain(const char *format, ...);
__attribute__((format(printf, 1, 2), noreturn)) void die(const char *format, ...);
__attribute__((format(printf, 1, 2), noreturn)) void die_usage(const char *format, ...);

/* Dies with libvtile's error. */
void check(bool success);

/* Every list of options ends with these, which next_option() handles itself. */
#define COMMON_OPTIONS \
	{ "help", no_argument, NULL, 'h' }, { "version", no_argument, NULL, 'V' }, { 0 }
#define COMMON_LETTERS ":hV"

int next_option(int argc, char **argv, const char *letters, const struct option *options);

/* The argument that follows the options, or NULL. Dies if there are more than @most. */
const char *operand(int argc, char **argv, int most);

/* For these a path of "-" is the standard stream. They die on failure. */
GBytes *read_input(const char *path, size_t limit);
void write_output(const char *path, const void *data, size_t size);

/* Whether @path is "-" or another name for it, such as /dev/stdout. */
bool is_standard_output(const char *path);

/* Dies now if write_output() is bound to fail, or would replace @input, which may be NULL. */
void check_output(const char *path, const char *input);

/* For a command that takes "FILE [-o FILE]". */
void parse_filter_options(int argc, char **argv, const char **input, const char **output);

/* Pixels are R, G, B and an unused byte, in sRGB. */
void write_png(const char *path, const uint8_t *pixels, uint32_t width, uint32_t height,
	       uint32_t stride);

#endif /* CLI_H */
