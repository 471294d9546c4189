// SPDX-License-Identifier: MIT

#include "stage.h"

#include <err.h>

#define MODELS "/usr/share/assimp/models/"

static const struct {
	const char *name, *path;
} models[] = {
	{ "spider", MODELS "OBJ/spider.obj" },
	{ "engine", MODELS "glTF2/2CylinderEngine-glTF-Binary/2CylinderEngine.glb" },
};

void require(bool success)
{
	if (!success)
		errx(1, "%s", vtile_error());
}

const char *stage_scene_name(unsigned int index)
{
	for (const struct scene_generator *entry = scene_generators; entry->name; entry++)
		if (!index--)
			return entry->name;
	return index < G_N_ELEMENTS(models) ? models[index].name : NULL;
}

static struct scene *load_scene(const char *name, float aspect, GError **error)
{
	const struct scene_import_options options = { .aspect = aspect };

	for (size_t i = 0; i < G_N_ELEMENTS(models); i++)
		if (!strcmp(name, models[i].name))
			return scene_import(models[i].path, &options, error);
	return scene_generate(name, error);
}

void stage_open(struct stage *stage, const char *name, uint32_t width, uint32_t height,
		uint32_t samples)
{
	GError *error = NULL;

	stage->options = (struct renderer_options){ width, height, samples,
						    .layout = VTILE_LAYOUT_TILED,
						    .filter = RENDERER_TRILINEAR };
	stage->scene = load_scene(name, (float)width / (float)height, &error);
	if (!stage->scene)
		errx(1, "%s", error->message);

	stage->device = vtile_device_open();
	require(stage->device);
	stage->context = vtile_context_create(stage->device, DRM_VTILE_PRIORITY_NORMAL);
	require(stage->context);
	stage->renderer = renderer_create(stage->device, stage->context, stage->scene,
					  &stage->options);
	require(stage->renderer && !vtile_context_wait(stage->context, 0, VTILE_FOREVER));
}

void stage_close(struct stage *stage)
{
	renderer_destroy(stage->renderer);
	vtile_context_destroy(stage->context);
	vtile_device_destroy(stage->device);
	scene_free(stage->scene);
}

uint8_t *stage_pixels(const struct stage *stage)
{
	size_t row_size = (size_t)stage->options.width * 4;
	uint8_t *pixels = g_malloc(row_size * stage->options.height);
	uint32_t stride;
	const uint8_t *rows = renderer_pixels(stage->renderer, &stride);

	require(rows);
	for (size_t y = 0; y < stage->options.height; y++)
		memcpy(pixels + y * row_size, rows + y * stride, row_size);
	return pixels;
}
