// SPDX-License-Identifier: MIT
/* The GPU lays textures out, draws the patterns and makes the mipmaps. */
#include "internal.h"

static const uint32_t pattern_parts[SCENE_PATTERN_COUNT] = {
	[SCENE_PATTERN_MOSAIC] = PART(NOISE) | PART(STAR) | PART(MOSAIC),
	[SCENE_PATTERN_LATTICE] = PART(STAR) | PART(LATTICE),
	[SCENE_PATTERN_STONE] = PART(NOISE) | PART(STONE),
	[SCENE_PATTERN_FROND] = PART(FROND),
	[SCENE_PATTERN_SKY] = PART(NOISE) | PART(SKY),
};

static bool draw_level(struct renderer *renderer, const struct vtile_image *image,
		       unsigned int level, uint32_t parts)
{
	struct vtile_job *job = renderer->job;
	struct vtile_packet_begin_pass pass = {
		.width = vtile_level_size(image->width, level),
		.height = vtile_level_size(image->height, level),
		.samples = 1,
		.color[0] = { .surface = vtile_image_surface(image, level),
			      .load = VTILE_LOAD_CLEAR },
	};

	if (!renderer_bind_shader(renderer, PART(COVER)) || !renderer_bind_shader(renderer, parts))
		return false;
	vtile_job_begin_pass(job, &pass);
	VTILE_EMIT(job, draw, .count = 3, .instances = 1);
	VTILE_EMIT(job, end_pass, 0);
	return vtile_job_submit(job, level ? "mipmap" : "pattern", 0) > 0;
}

static bool upload(struct renderer *renderer, const struct vtile_image *image, const void *pixels)
{
	uint32_t stride = image->width * 4;
	struct vtile_bo *staging = vtile_bo_create(renderer->device,
						   (uint64_t)stride * image->height, pixels);
	struct vtile_job *job = renderer->job;
	bool submitted;

	if (!staging)
		return false;
	vtile_job_use(job, staging, VTILE_READ);
	vtile_job_use(job, image->bo, VTILE_WRITE);
	VTILE_EMIT(job, copy,
		   .src.surface = { staging->address, stride, image->format, VTILE_LAYOUT_LINEAR },
		   .dst.surface = vtile_image_surface(image, 0), .width = image->width,
		   .height = image->height, .samples = 1);
	submitted = vtile_job_submit(job, "upload", 0) > 0;
	vtile_bo_destroy(staging);
	return submitted;
}

static bool make_mipmap(struct renderer *renderer, const struct vtile_image *image,
			unsigned int level)
{
	struct vtile_packet_texture above = vtile_image_texture(image);

	above.levels = 1;
	above.level[0] = image->level[level - 1];
	above.width = vtile_level_size(image->width, level - 1);
	above.height = vtile_level_size(image->height, level - 1);
	above.sampler.mip_filter = VTILE_MIP_NONE;
	above.sampler.wrap[0] = above.sampler.wrap[1] = VTILE_WRAP_CLAMP_TO_EDGE;
	vtile_emit_texture(renderer->job, &above);
	return draw_level(renderer, image, level, PART(DOWNSAMPLE));
}

static bool make_texture(struct renderer *renderer, const struct scene_texture *texture,
			 struct vtile_image *image)
{
	bool success;

	*image = (struct vtile_image){
		.width = texture->width,
		.height = texture->height,
		.format = VTILE_FORMAT_RGBA8_SRGB,
		.layout = renderer->options.layout,
		.levels = VTILE_MAX_LEVELS,
	};
	if (!renderer_add_image(renderer, image))
		return false;
	if (texture->pixels)
		success = upload(renderer, image, texture->pixels);
	else
		success = draw_level(renderer, image, 0,
				     PART(PATTERN) | pattern_parts[texture->pattern]);
	for (unsigned int level = 1; success && level < image->levels; level++)
		success = make_mipmap(renderer, image, level);
	return success;
}

bool renderer_make_textures(struct renderer *renderer)
{
	const struct scene *scene = renderer->scene;

	renderer->textures = g_new0(struct vtile_image, scene->textures.count);
	for (uint32_t i = 0; i < scene->textures.count; i++)
		if (!make_texture(renderer, &scene->textures.items[i], &renderer->textures[i]))
			return false;
	return true;
}

const struct vtile_image *renderer_texture(const struct renderer *renderer, uint32_t index)
{
	return &renderer->textures[index];
}
