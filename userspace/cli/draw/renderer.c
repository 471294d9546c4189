// SPDX-License-Identifier: MIT
/* A scene's buffers and targets. */
#include "internal.h"

struct vtile_bo *renderer_keep(struct renderer *renderer, struct vtile_bo *bo)
{
	if (bo)
		g_ptr_array_add(renderer->bos, bo);
	return bo;
}

bool renderer_add_image(struct renderer *renderer, struct vtile_image *image)
{
	return !vtile_image_create(renderer->device, image) && renderer_keep(renderer, image->bo);
}

static bool add_buffer(struct renderer *renderer, struct vtile_bo **bo, uint64_t size,
		       const void *data)
{
	*bo = renderer_keep(renderer, vtile_bo_create(renderer->device, size, data));
	return *bo;
}

#define UPLOAD(renderer, array)                                                              \
	add_buffer(renderer, &(renderer)->array,                                             \
		   (renderer)->scene->array.count * sizeof(*(renderer)->scene->array.items), \
		   (renderer)->scene->array.items)

static bool make_buffers(struct renderer *renderer)
{
	for (int i = 0; i < VIEW_BUFFERS; i++)
		if (!add_buffer(renderer, &renderer->views[i],
				SCENE_VIEW_COUNT * sizeof(struct scene_view), NULL))
			return false;
	return UPLOAD(renderer, vertices) && UPLOAD(renderer, indices) &&
	       UPLOAD(renderer, instances) && UPLOAD(renderer, materials);
}

static bool add_target(struct renderer *renderer, struct vtile_attachment *attachment,
		       enum vtile_format format, enum vtile_store store)
{
	struct vtile_image image = {
		.width = renderer->options.width,
		.height = renderer->options.height,
		.format = format,
		.layout = VTILE_LAYOUT_TILED,
		.samples = renderer->options.samples,
	};

	if (!renderer_add_image(renderer, &image))
		return false;
	attachment->surface = vtile_image_surface(&image, 0);
	attachment->load = VTILE_LOAD_CLEAR;
	attachment->store = store;
	return true;
}

/* The picture is the first target, or what that resolves to. */
static bool add_picture(struct renderer *renderer, struct vtile_attachment *attachment)
{
	struct vtile_image *picture = &renderer->picture;

	picture->width = renderer->options.width;
	picture->height = renderer->options.height;
	picture->format = VTILE_FORMAT_RGBA8_SRGB;
	if (!renderer_add_image(renderer, picture))
		return false;
	memcpy(attachment->clear.f, renderer->scene->light.fog, sizeof(renderer->scene->light.fog));
	attachment->clear.f[3] = 1;
	if (renderer->options.samples > 1) {
		attachment->resolve = vtile_image_surface(picture, 0);
		return add_target(renderer, attachment, picture->format, VTILE_STORE_DISCARD);
	}
	attachment->surface = vtile_image_surface(picture, 0);
	attachment->load = VTILE_LOAD_CLEAR;
	return true;
}

static bool make_targets(struct renderer *renderer)
{
	/* Base colour, normal and position, as a deferred renderer would keep them. */
	static const enum vtile_format narrow[] = { VTILE_FORMAT_RGBA8_UNORM,
						    VTILE_FORMAT_RGBA8_UNORM,
						    VTILE_FORMAT_RGBA8_UNORM };
	static const enum vtile_format wide[] = { VTILE_FORMAT_RGBA16_FLOAT,
						  VTILE_FORMAT_RGBA16_FLOAT,
						  VTILE_FORMAT_RGBA32_FLOAT };
	const struct renderer_options *options = &renderer->options;
	unsigned int bytes = options->pixel_bytes ? options->pixel_bytes :
						    renderer->scene->pixel_bytes;
	struct vtile_packet_begin_pass *pass = &renderer->pass;

	pass->width = options->width;
	pass->height = options->height;
	pass->samples = options->samples;
	pass->depth.clear.f[0] = 1;
	for (size_t i = 0; bytes > 8 && i < G_N_ELEMENTS(wide); i++)
		if (!add_target(renderer, &pass->color[i + 1], bytes > 20 ? wide[i] : narrow[i],
				VTILE_STORE_MEMORY))
			return false;
	return add_picture(renderer, &pass->color[0]) &&
	       add_target(renderer, &pass->depth, VTILE_FORMAT_Z32_FLOAT, VTILE_STORE_DISCARD);
}

/* Blue at the top, and white at the bottom. */
static bool make_backdrop(struct renderer *renderer)
{
	struct vtile_image *image = &renderer->backdrop;
	uint8_t *row;

	if (!renderer->options.backdrop)
		return true;
	*image = (struct vtile_image){
		.width = renderer->options.width,
		.height = renderer->options.height,
		.format = renderer->picture.format,
		.samples = renderer->options.samples,
	};
	row = renderer_add_image(renderer, image) ? vtile_bo_map(image->bo, VTILE_WRITE) : NULL;
	if (!row)
		return false;
	for (uint32_t y = 0; y < image->height; y++, row += image->level[0].stride) {
		uint8_t fall = 128 * y / image->height;
		const uint8_t color[] = { 128 + fall, 192 + fall / 2, 255, 255 };

		for (uint32_t x = 0; x < image->width * image->samples; x++)
			memcpy(row + x * sizeof(color), color, sizeof(color));
	}
	renderer->pass.color[0].load = VTILE_LOAD_MEMORY;
	return true;
}

/* Only the camera moves, so one map serves every frame. */
static bool make_shadow_map(struct renderer *renderer)
{
	struct vtile_image *map = &renderer->shadow_map;
	struct vtile_packet_begin_pass pass = {
		.width = RENDERER_SHADOW_SIZE,
		.height = RENDERER_SHADOW_SIZE,
		.samples = 1,
		.depth = { .load = VTILE_LOAD_CLEAR, .clear.f = { 1 } },
	};

	if (!renderer->scene->shadow_radius)
		return true;
	map->width = map->height = RENDERER_SHADOW_SIZE;
	map->format = VTILE_FORMAT_Z32_FLOAT;
	map->layout = renderer->options.layout;
	if (!renderer_add_image(renderer, map))
		return false;
	pass.depth.surface = vtile_image_surface(map, 0);
	return renderer_run_pass(renderer, &pass, SCENE_VIEW_SUN, 0);
}

static void destroy_bo(void *bo)
{
	vtile_bo_destroy(bo);
}

struct renderer *renderer_create(struct vtile_device *device, struct vtile_context *context,
				 const struct scene *scene, const struct renderer_options *options)
{
	struct renderer *renderer = g_new(struct renderer, 1);

	*renderer = (struct renderer){
		.device = device,
		.context = context,
		.job = vtile_job_create(context),
		.scene = scene,
		.options = *options,
		.bos = g_ptr_array_new_with_free_func(destroy_bo),
	};
	renderer_init_shaders(renderer);
	if (renderer->job && renderer_make_textures(renderer) && make_buffers(renderer) &&
	    make_shadow_map(renderer) && make_targets(renderer) && make_backdrop(renderer))
		return renderer;
	renderer_destroy(renderer);
	return NULL;
}

void renderer_destroy(struct renderer *renderer)
{
	if (!renderer)
		return;
	vtile_job_destroy(renderer->job);
	g_ptr_array_unref(renderer->bos);
	g_array_unref(renderer->shaders);
	g_free(renderer->textures);
	g_free(renderer);
}

bool renderer_draw(struct renderer *renderer, unsigned int frame)
{
	const struct vtile_image *backdrop = &renderer->backdrop;

	if (backdrop->bo) {
		vtile_job_use(renderer->job, backdrop->bo, VTILE_READ);
		VTILE_EMIT(renderer->job, copy, .src.surface = vtile_image_surface(backdrop, 0),
			   .dst.surface = renderer->pass.color[0].surface, .width = backdrop->width,
			   .height = backdrop->height, .samples = backdrop->samples);
	}
	return renderer_run_pass(renderer, &renderer->pass, SCENE_VIEW_CAMERA, frame);
}

const uint8_t *renderer_pixels(struct renderer *renderer, uint32_t *stride)
{
	if (vtile_context_wait(renderer->context, 0, VTILE_FOREVER))
		return NULL;
	*stride = renderer->picture.level[0].stride;
	return vtile_bo_map(renderer->picture.bo, VTILE_READ);
}
