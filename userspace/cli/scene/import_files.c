// SPDX-License-Identifier: MIT
/* Finds and opens a model's files, which were often saved on another system. */
#include <sys/stat.h>

#include "import.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/* Text is served as UTF-8 with no byte order mark, which is all that most of Assimp reads. */
struct model_file {
	struct aiFile base;
	FILE *stream;
	char *converted; /* what @stream reads, if the file is UTF-16 */
	size_t start;
	size_t size;
};

/* The entry of @folder that is called @name, in any case. */
static char *find_entry(const char *folder, const char *name)
{
	g_autofree char *exact = g_build_filename(folder, name, NULL);
	g_autoptr(GDir) dir = NULL;
	const char *entry;

	if (g_file_test(exact, G_FILE_TEST_EXISTS))
		return g_steal_pointer(&exact);
	dir = g_dir_open(folder, 0, NULL);
	while (dir && (entry = g_dir_read_name(dir)))
		if (!g_ascii_strcasecmp(entry, name))
			return g_build_filename(folder, entry, NULL);
	return NULL;
}

static char *find_below(const char *folder, char **components)
{
	char *path = g_strdup(folder);

	for (; path && *components; components++) {
		g_autofree char *parent = path;

		path = find_entry(parent, *components);
	}
	if (path && !g_file_test(path, G_FILE_TEST_IS_REGULAR))
		g_clear_pointer(&path, g_free);
	return path;
}

/* Models keep paths from their author's machine, so ever shorter endings of one are tried. */
char *import_find_file(const char *folder, const char *name)
{
	g_auto(GStrv) components = g_strsplit_set(name, "/\\", -1);
	char *path = name[0] == '/' ? find_below("/", components) : NULL;

	for (char **ending = components; !path && *ending; ending++)
		path = find_below(folder, ending);
	return path;
}

static size_t file_read(struct aiFile *base, char *buffer, size_t size, size_t count)
{
	return fread(buffer, size, count, ((struct model_file *)base)->stream);
}

static size_t file_tell(struct aiFile *base)
{
	struct model_file *file = (struct model_file *)base;

	return ftell(file->stream) - file->start;
}

static size_t file_size(struct aiFile *base)
{
	return ((struct model_file *)base)->size;
}

static enum aiReturn file_seek(struct aiFile *base, size_t offset, enum aiOrigin origin)
{
	struct model_file *file = (struct model_file *)base;

	if (origin != aiOrigin_SET)
		offset += origin == aiOrigin_CUR ? file_tell(base) : file->size;
	return fseek(file->stream, (long)(file->start + offset), SEEK_SET) ? AI_FAILURE :
									     AI_SUCCESS;
}

static void file_close(struct aiFileIO *io, struct aiFile *base)
{
	struct model_file *file = (struct model_file *)base;

	fclose(file->stream);
	g_free(file->converted);
	g_free(file);
}

/* A binary file may start like UTF-16 by chance, and is left as it is. */
static void convert_utf16(struct model_file *file, const char *path)
{
	g_autofree char *raw = NULL, *text = NULL;
	FILE *stream;
	gsize size;

	if (!g_file_get_contents(path, &raw, &size, NULL))
		return;
	text = g_convert(raw, (gssize)size, "UTF-8", "UTF-16", NULL, &size, NULL);
	if (!text || strlen(text) != size || !(stream = fmemopen(text, size, "r")))
		return;
	fclose(file->stream);
	file->stream = stream;
	file->converted = g_steal_pointer(&text);
	file->size = size;
}

static struct aiFile *file_open(struct aiFileIO *io, const char *name, const char *mode)
{
	g_auto(GStrv) components = g_strsplit_set(name, "/\\", -1);
	g_autofree char *path = g_file_test(name, G_FILE_TEST_IS_REGULAR) ?
					g_strdup(name) :
					find_below(name[0] == '/' ? "/" : ".", components);
	struct model_file file = {
		.base = { .ReadProc = file_read,
			  .TellProc = file_tell,
			  .FileSizeProc = file_size,
			  .SeekProc = file_seek },
	};
	char start[sizeof(BYTE_ORDER_MARK)] = "";
	struct stat status;

	if (!path || stat(path, &status) || !(file.stream = fopen(path, "rbe")))
		return NULL;
	if (fgets(start, sizeof(start), file.stream) && !strcmp(start, BYTE_ORDER_MARK))
		file.start = strlen(BYTE_ORDER_MARK);
	file.size = status.st_size - file.start;
	if (g_str_has_prefix(start, "\xff\xfe") || g_str_has_prefix(start, "\xfe\xff"))
		convert_utf16(&file, path);
	file_seek(&file.base, 0, aiOrigin_SET);
	return g_memdup2(&file, sizeof(file));
}

struct aiFileIO import_file_io(void)
{
	return (struct aiFileIO){ .OpenProc = file_open, .CloseProc = file_close };
}
