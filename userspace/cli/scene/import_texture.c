// SPDX-License-Identifier: MIT
/* Decodes the images that a model names. */
#include <stb_image.h>

#include <vtile/packets.h>

#include "import.h"

static GBytes *read_file(const struct importer *importer, const char *name, GError **error)
{
	g_autofree char *folder = g_path_get_dirname(importer->path);
	g_autofree char *unescaped = g_uri_unescape_string(name, NULL);
	g_autofree char *path = import_find_file(folder, name);
	char *contents;
	gsize size;

	if (!path && unescaped)
		path = import_find_file(folder, unescaped);
	if (!path) {
		g_set_error_literal(error, SCENE_ERROR, 0, "no such file");
		return NULL;
	}
	if (!g_file_get_contents(path, &contents, &size, error))
		return NULL;
	return g_bytes_new_take(contents, size);
}

static bool check_size(uint32_t width, uint32_t height, GError **error)
{
	if (width - 1 < VTILE_MAX_SIZE && height - 1 < VTILE_MAX_SIZE)
		return true;
	g_set_error(error, SCENE_ERROR, 0, "it is %ux%u, and the limit is %u each way", width,
		    height, VTILE_MAX_SIZE);
	return false;
}

static bool decode(const void *data, size_t size, struct scene_texture *texture, GError **error)
{
	int length = (int)MIN(size, INT_MAX), width, height;

	if (stbi_info_from_memory(data, length, &width, &height, NULL) &&
	    !check_size(width, abs(height), error))
		return false;
	texture->pixels = stbi_load_from_memory(data, length, &width, &height, NULL, 4);
	if (!texture->pixels) {
		g_set_error(error, SCENE_ERROR, 0, "cannot decode it (%s)", stbi_failure_reason());
		return false;
	}
	texture->width = width;
	texture->height = height;
	return true;
}

static bool copy_texels(const struct aiTexture *embedded, struct scene_texture *texture,
			GError **error)
{
	size_t count = (size_t)embedded->mWidth * embedded->mHeight;

	if (!check_size(embedded->mWidth, embedded->mHeight, error))
		return false;
	texture->width = embedded->mWidth;
	texture->height = embedded->mHeight;
	texture->pixels = g_malloc_n(count, 4);
	for (size_t i = 0; i < count; i++) {
		struct aiTexel texel = embedded->pcData[i];

		memcpy(&texture->pixels[4 * i], (uint8_t[]){ texel.r, texel.g, texel.b, texel.a },
		       4);
	}
	return true;
}

static const char *last_component(const char *path)
{
	const char *end = path + strlen(path);

	while (end > path && end[-1] != '/' && end[-1] != '\\')
		end--;
	return end;
}

/* An embedded image is named "*INDEX", or after the file that it once was. */
static const struct aiTexture *find_embedded(const struct aiScene *model, const char *name)
{
	for (unsigned int i = 0; i < model->mNumTextures; i++) {
		const char *file = model->mTextures[i]->mFilename.data;

		if (name[0] == '*' ? strtoul(name + 1, NULL, 10) == i :
				     !strcmp(last_component(file), last_component(name)))
			return model->mTextures[i];
	}
	return NULL;
}

static bool read_image(const struct importer *importer, const char *name,
		       struct scene_texture *texture, GError **error)
{
	const struct aiTexture *embedded = find_embedded(importer->model, name);
	g_autoptr(GBytes) file = NULL;

	if (embedded && embedded->mHeight)
		return copy_texels(embedded, texture, error);
	if (embedded)
		return decode(embedded->pcData, embedded->mWidth, texture, error);
	file = read_file(importer, name, error);
	return file && decode(g_bytes_get_data(file, NULL), g_bytes_get_size(file), texture, error);
}

/* Leaves @texture without pixels if there is no name, or the image is skipped. */
static bool load_image(struct importer *importer, const char *name, struct scene_texture *texture)
{
	g_autoptr(GError) cause = NULL;

	if (!name[0] || read_image(importer, name, texture, &cause))
		return true;
	if (importer->options->skip_bad_textures) {
		import_warn(importer, "skipping texture '%s': %s", name, cause->message);
		return true;
	}
	g_set_error(importer->error, SCENE_ERROR, SCENE_ERROR_TEXTURE, "texture '%s': %s", name,
		    cause->message);
	return false;
}

static bool has_alpha(const struct scene_texture *texture)
{
	for (size_t i = 0; i < (size_t)texture->width * texture->height; i++)
		if (texture->pixels[4 * i + 3] != UINT8_MAX)
			return true;
	return false;
}

/* An opacity map holds its values in alpha if it has any, and otherwise as grey. */
static void apply_opacity(struct scene_texture *color, const struct scene_texture *opacity)
{
	int channel = has_alpha(opacity) ? 3 : 1;

	if (!color->pixels) {
		size_t size = (size_t)opacity->width * opacity->height * 4;

		*color = *opacity;
		color->pixels = memset(g_malloc(size), UINT8_MAX, size);
	}
	for (size_t y = 0; y < color->height; y++) {
		const uint8_t *row = opacity->pixels +
				     y * opacity->height / color->height * opacity->width * 4;

		for (size_t x = 0; x < color->width; x++)
			color->pixels[(y * color->width + x) * 4 + 3] =
				row[x * opacity->width / color->width * 4 + channel];
	}
}

const struct imported_texture *import_texture(struct importer *importer, const char *color,
					      const char *opacity)
{
	g_autofree char *key = g_strconcat(color, "\n", opacity, NULL);
	struct imported_texture *imported = g_hash_table_lookup(importer->textures, key);
	struct scene_texture texture = { 0 }, mask = { 0 };

	if (imported)
		return imported;
	if (!load_image(importer, color, &texture) || !load_image(importer, opacity, &mask)) {
		g_free(texture.pixels);
		return NULL;
	}
	if (mask.pixels)
		apply_opacity(&texture, &mask);
	g_free(mask.pixels);

	imported = g_new0(struct imported_texture, 1);
	if (texture.pixels) {
		imported->index = APPEND(importer->scene->textures, texture) + 1;
		imported->has_alpha = has_alpha(&texture);
	}
	g_hash_table_insert(importer->textures, g_steal_pointer(&key), imported);
	return imported;
}
