// SPDX-License-Identifier: MIT
#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "report.h"

#define DEBUGFS "/sys/kernel/debug"
#define PRIMARY_MINORS 64

/* As a shell gives them. */
#define EXIT_CANNOT_RUN 126
#define EXIT_NOT_FOUND 127
#define EXIT_SIGNAL_BASE 128

static void print_help(void)
{
	puts("Usage: vtile stat [--json] [-o FILE] [-- CMD...]\n\n"
	     "Print the device's tiling and counters, from debugfs. With CMD, run it, print\n"
	     "what all clients added to the counters meanwhile, and return its status.\n\n"
	     "  -o, --output FILE    where the report goes (default: the standard output)\n"
	     "      --json           print JSON");
}

/* Reads a file of "name value" lines. */
static void read_values(json_object *section, const char *name)
{
	g_autofree char *text = NULL;
	g_auto(GStrv) lines = NULL;

	for (int minor = 0; !text && minor < PRIMARY_MINORS; minor++) {
		g_autofree char *path = g_strdup_printf(DEBUGFS "/dri/%d/%s", minor, name);
		g_autoptr(GError) error = NULL;

		if (!g_file_get_contents(path, &text, NULL, &error) &&
		    error->code != G_FILE_ERROR_NOENT)
			die("%s", error->message);
	}
	if (!text)
		die("no vtile device in " DEBUGFS
		    ": mount it and load the driver, or use vtile-host");

	lines = g_strsplit(text, "\n", -1);
	for (char **line = lines; *line; line++) {
		char *value = *line, *key = strsep(&value, " ");

		if (value)
			report_add(section, key, g_ascii_strtoull(value, NULL, 10));
	}
}

static void ignore_signal(int number)
{
}

static int run_command(char **argv)
{
	int error, status;
	pid_t child;

	/* The terminal interrupts the command too, which still gets its report. */
	signal(SIGINT, ignore_signal);
	error = posix_spawnp(&child, argv[0], NULL, NULL, argv, environ);
	if (error) {
		complain("cannot run %s: %s", argv[0], strerror(error));
		exit(error == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN);
	}
	if (waitpid(child, &status, 0) < 0)
		die("cannot wait for %s: %s", argv[0], strerror(errno));
	return WIFEXITED(status) ? WEXITSTATUS(status) : EXIT_SIGNAL_BASE + WTERMSIG(status);
}

static uint64_t value_of(json_object *section, const char *name)
{
	return json_object_get_uint64(json_object_object_get(section, name));
}

static bool has_fallen(json_object *now, json_object *before)
{
	json_object_object_foreach(now, name, value) {
		if (json_object_get_uint64(value) < value_of(before, name))
			return true;
	}
	return false;
}

static void subtract(json_object *now, json_object *before)
{
	json_object_object_foreach(now, name, value) {
		json_object_set_uint64(value,
				       json_object_get_uint64(value) - value_of(before, name));
	}
}

static int run(int argc, char **argv)
{
	static const struct option options[] = {
		{ "json", no_argument, NULL, 'j' },
		{ "output", required_argument, NULL, 'o' },
		COMMON_OPTIONS,
	};
	g_autoptr(json_object) report = json_object_new_object();
	g_autoptr(json_object) before = json_object_new_object();
	int option, status = EXIT_SUCCESS;
	const char *output = "-";
	json_object *counters;
	bool json = false;

	while ((option = next_option(argc, argv, "+" COMMON_LETTERS "o:", options)) != -1) {
		if (option == 'j')
			json = true;
		else
			output = optarg;
	}
	check_output(output, NULL);
	if (optind < argc) {
		read_values(before, "counters");
		status = run_command(argv + optind);
	}
	read_values(report_section(report, "tiling"), "tiling");
	counters = report_section(report, "counters");
	read_values(counters, "counters");
	if (has_fallen(counters, before))
		complain("the counters were cleared meanwhile, so these count from then");
	else
		subtract(counters, before);
	report_write(report, json, output);
	return status;
}

const struct command stat_command = { "stat", "print the counters, or what a command adds to them",
				      print_help, run };
