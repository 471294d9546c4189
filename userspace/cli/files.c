// SPDX-License-Identifier: MIT
#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli.h"

static bool is_standard(const char *path)
{
	return !strcmp(path, "-");
}

static bool same_file(const struct stat *a, const struct stat *b)
{
	return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

/* Any number of writers may share a device such as /dev/null. */
static bool is_open_as(const char *path, int fd)
{
	struct stat named, held;

	return !stat(path, &named) && !fstat(fd, &held) && same_file(&named, &held) &&
	       (!S_ISCHR(held.st_mode) || isatty(fd));
}

bool is_standard_output(const char *path)
{
	return is_standard(path) || is_open_as(path, STDOUT_FILENO);
}

GBytes *read_input(const char *path, size_t limit)
{
	FILE *file = is_standard(path) ? stdin : fopen(path, "rbe");
	char *data = g_malloc(limit + 1);
	size_t size = file ? fread(data, 1, limit + 1, file) : 0;

	if (!file || ferror(file))
		die("%s: %s", path, strerror(errno));
	if (size > limit)
		die("%s: larger than the limit of %zu bytes", path, limit);
	fclose(file);
	return g_bytes_new_take(data, size);
}

void check_output(const char *path, const char *input)
{
	g_autofree char *folder = g_path_get_dirname(path);
	struct stat out, in;
	bool exists = !stat(path, &out);

	if (is_standard(path))
		return;
	if (!*path)
		die_usage("the output's name is empty");
	if ((!exists && errno != ENOENT) || access(exists ? path : folder, W_OK))
		die("cannot write %s: %s", path, strerror(errno));
	if (exists && S_ISDIR(out.st_mode))
		die("cannot write %s: %s", path, strerror(EISDIR));
	if (exists && S_ISREG(out.st_mode) && input && !stat(input, &in) && same_file(&in, &out))
		die("cannot write %s: it is the input", path);
}

/*
 * A standard stream, a device, a pipe or a link to nothing is written in place.
 * A file is replaced whole, behind any links to it.
 */
void write_output(const char *path, const void *data, size_t size)
{
	g_autofree char *target = realpath(path, NULL);
	g_autoptr(GError) error = NULL;
	struct stat status;
	FILE *stream;

	if (is_standard_output(path)) {
		fwrite(data, 1, size, stdout);
	} else if (is_open_as(path, STDERR_FILENO)) {
		if (fwrite(data, 1, size, stderr) != size)
			die("cannot write %s: %s", path, strerror(errno));
	} else if (!lstat(target ? target : path, &status) && !S_ISREG(status.st_mode)) {
		stream = fopen(path, "wbe");
		if (!stream || fwrite(data, 1, size, stream) != size || fclose(stream))
			die("cannot write %s: %s", path, strerror(errno));
	} else if (!g_file_set_contents(target ? target : path, data, (gssize)size, &error)) {
		die("cannot write %s: %s", path, error->message);
	}
}

void parse_filter_options(int argc, char **argv, const char **input, const char **output)
{
	static const struct option options[] = { { "output", required_argument, NULL, 'o' },
						 COMMON_OPTIONS };

	*output = "-";
	while (next_option(argc, argv, COMMON_LETTERS "o:", options) != -1)
		*output = optarg;
	*input = operand(argc, argv, 1);
	if (!*input)
		die_usage("name a file, or - for the standard input");
	check_output(*output, *input);
}
