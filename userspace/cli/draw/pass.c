// SPDX-License-Identifier: MIT
/* Turns a scene's draws into packets, emitting only the state that changes. */
#include "internal.h"

enum {
	VIEW_SLOT,
	SURFACE_SLOT
};
enum {
	COLOR_TEXTURE_SLOT,
	SHADOW_TEXTURE_SLOT
};

#define UNSET UINT32_MAX

struct recorder {
	struct renderer *renderer;
	struct vtile_job *job;
	struct vtile_bo *views;
	enum scene_view_type view_type;
	struct {
		uint32_t view, material, shader, texture, raster, blended;
	} bound;
};

static bool changes(uint32_t *bound, uint32_t wanted)
{
	bool changed = *bound != wanted;

	*bound = wanted;
	return changed;
}

#define VERTEX(member, format) \
	{ false, offsetof(struct scene_vertex, member), VTILE_FORMAT_##format }
#define INSTANCE(member, format) \
	{ true, offsetof(struct scene_instance, member), VTILE_FORMAT_##format }

static void bind_geometry(struct renderer *renderer)
{
	static const struct {
		bool instanced;
		uint32_t offset;
		enum vtile_format format;
	} attributes[] = {
		VERTEX(position, RGB32_FLOAT),
		VERTEX(normal, RGB32_FLOAT),
		VERTEX(uv, RG32_FLOAT),
		VERTEX(color, RGBA32_FLOAT),
		INSTANCE(transform[0], RGBA32_FLOAT),
		INSTANCE(transform[1], RGBA32_FLOAT),
		INSTANCE(transform[2], RGBA32_FLOAT),
		INSTANCE(normal_transform[0], RGB32_FLOAT),
		INSTANCE(normal_transform[1], RGB32_FLOAT),
		INSTANCE(normal_transform[2], RGB32_FLOAT),
		INSTANCE(color, RGBA32_FLOAT),
	};
	struct vtile_job *job = renderer->job;

	for (size_t slot = 0; slot < G_N_ELEMENTS(attributes); slot++) {
		bool instanced = attributes[slot].instanced;
		struct vtile_bo *bo = instanced ? renderer->instances : renderer->vertices;

		VTILE_EMIT(job, attribute, .slot = slot, .format = attributes[slot].format,
			   .address = vtile_job_use(job, bo, VTILE_READ) + attributes[slot].offset,
			   .size = bo->size - attributes[slot].offset,
			   .stride = instanced ? sizeof(struct scene_instance) :
						 sizeof(struct scene_vertex),
			   .divisor = instanced);
	}
	vtile_job_use(job, renderer->indices, VTILE_READ);
	vtile_job_use(job, renderer->materials, VTILE_READ);
}

/* Everything beyond the map is in the sun. */
static void bind_shadow_map(struct renderer *renderer)
{
	struct vtile_packet_texture texture = vtile_image_texture(&renderer->shadow_map);

	texture.slot = SHADOW_TEXTURE_SLOT;
	texture.sampler.mip_filter = VTILE_MIP_NONE;
	texture.sampler.wrap[0] = texture.sampler.wrap[1] = VTILE_WRAP_CLAMP_TO_BORDER;
	texture.sampler.border.f[0] = 1;
	texture.sampler.flags = VTILE_SAMPLER_COMPARE;
	texture.sampler.compare = VTILE_COMPARE_LEQUAL;
	vtile_job_use(renderer->job, renderer->shadow_map.bo, VTILE_READ);
	vtile_emit_texture(renderer->job, &texture);
}

static void bind_texture(struct renderer *renderer, const struct scene_material *material)
{
	static const uint8_t wraps[] = {
		[SCENE_WRAP_REPEAT] = VTILE_WRAP_REPEAT,
		[SCENE_WRAP_CLAMP] = VTILE_WRAP_CLAMP_TO_EDGE,
		[SCENE_WRAP_MIRROR] = VTILE_WRAP_MIRRORED_REPEAT,
	};
	const struct vtile_image *image = &renderer->textures[material->texture - 1];
	struct vtile_packet_texture texture = vtile_image_texture(image);

	texture.slot = COLOR_TEXTURE_SLOT;
	if (renderer->options.filter != RENDERER_TRILINEAR)
		texture.sampler.mip_filter = VTILE_MIP_NEAREST;
	if (renderer->options.filter == RENDERER_NEAREST)
		texture.sampler.min_filter = texture.sampler.mag_filter = VTILE_FILTER_NEAREST;
	for (int i = 0; i < 2; i++)
		texture.sampler.wrap[i] = wraps[material->wrap[i]];
	vtile_job_use(renderer->job, image->bo, VTILE_READ);
	vtile_emit_texture(renderer->job, &texture);
}

/* A blended surface leaves depth and the other targets as they are. */
static void bind_blending(struct vtile_job *job, bool blended)
{
	const struct vtile_blend_equation over = { VTILE_BLEND_ADD, VTILE_FACTOR_SRC_ALPHA,
						   VTILE_FACTOR_ONE_MINUS_SRC_ALPHA };
	struct vtile_packet_blend blend = { 0 };

	if (blended) {
		blend.target[0] =
			(struct vtile_blend_target){ .enable = 1, .color = over, .alpha = over };
		for (int i = 1; i < VTILE_MAX_COLOR_TARGETS; i++)
			blend.target[i].channels_off = 0xf;
	}
	vtile_emit_blend(job, &blend);
	VTILE_EMIT(job, depth_stencil,
		   .flags = VTILE_DEPTH_TEST | (blended ? 0 : VTILE_DEPTH_WRITE),
		   .depth_compare = VTILE_COMPARE_LEQUAL);
}

static uint32_t fragment_parts(const struct recorder *recorder,
			       const struct scene_material *material)
{
	const struct renderer *renderer = recorder->renderer;
	uint32_t parts = PART(CONSTANTS) | PART(SURFACE);
	uint32_t texture = material->texture ? PART(TEXTURE) : 0;

	if (material->alpha == SCENE_ALPHA_MASK)
		parts |= texture | PART(CUTOUT);
	if (recorder->view_type == SCENE_VIEW_SUN)
		return parts;
	if (renderer->pass.color[1].surface.format)
		parts |= PART(GBUFFER);
	if (material->unlit)
		return parts | texture | PART(UNLIT);
	return parts | texture | PART(NORMAL) | PART(LIGHT) |
	       (renderer->shadow_map.bo ? PART(SHADOW) : 0);
}

static bool bind_material(struct recorder *recorder, uint32_t index)
{
	struct renderer *renderer = recorder->renderer;
	const struct scene_material *material = &renderer->scene->materials.items[index];
	uint32_t parts = fragment_parts(recorder, material);

	VTILE_EMIT(recorder->job, buffer, .stage = VTILE_STAGE_FRAGMENT, .slot = SURFACE_SLOT,
		   .address = renderer->materials->address + index * sizeof(*material),
		   .size = sizeof(material->surface));
	if (parts & PART(TEXTURE) &&
	    changes(&recorder->bound.texture,
		    material->texture << 4 | material->wrap[0] << 2 | material->wrap[1]))
		bind_texture(renderer, material);
	if (changes(&recorder->bound.blended, material->alpha == SCENE_ALPHA_BLEND))
		bind_blending(recorder->job, recorder->bound.blended);
	return !changes(&recorder->bound.shader, parts) || renderer_bind_shader(renderer, parts);
}

static void bind_view(struct recorder *recorder, enum scene_view_type type)
{
	for (int stage = 0; stage < VTILE_STAGE_COUNT; stage++)
		VTILE_EMIT(recorder->job, buffer, .stage = stage, .slot = VIEW_SLOT,
			   .address = recorder->views->address + type * sizeof(struct scene_view),
			   .size = sizeof(struct scene_view));
}

static bool record_draw(struct recorder *recorder, const struct scene_draw *draw)
{
	const struct renderer *renderer = recorder->renderer;
	bool two_sided = recorder->view_type == SCENE_VIEW_SUN ||
			 renderer->scene->materials.items[draw->material].two_sided;
	uint32_t raster = (two_sided ? 0 : VTILE_RASTER_CULL_BACK) |
			  (draw->clockwise ? VTILE_RASTER_FRONT_CW : 0);

	if (changes(&recorder->bound.view,
		    draw->reflected ? SCENE_VIEW_REFLECTED : recorder->view_type))
		bind_view(recorder, recorder->bound.view);
	if (changes(&recorder->bound.raster, raster))
		VTILE_EMIT(recorder->job, raster, .flags = raster);
	if (changes(&recorder->bound.material, draw->material) &&
	    !bind_material(recorder, draw->material))
		return false;
	VTILE_EMIT(recorder->job, draw, .index_size = sizeof(uint32_t),
		   .indices = renderer->indices->address +
			      draw->mesh.first_index * sizeof(uint32_t),
		   .count = draw->mesh.index_count, .instances = draw->instance_count,
		   .base_instance = draw->first_instance);
	return true;
}

static bool write_views(const struct renderer *renderer, struct vtile_bo *bo, unsigned int frame)
{
	float aspect = (float)renderer->options.width / (float)renderer->options.height;
	struct scene_view *views = vtile_bo_map(bo, VTILE_WRITE);

	if (!views)
		return false;
	for (int type = 0; type < SCENE_VIEW_COUNT; type++)
		scene_view(renderer->scene, type, frame, aspect, &views[type]);
	vtile_job_use(renderer->job, bo, VTILE_READ);
	return true;
}

bool renderer_run_pass(struct renderer *renderer, const struct vtile_packet_begin_pass *pass,
		       enum scene_view_type view, unsigned int frame)
{
	const struct scene *scene = renderer->scene;
	bool shadows = view == SCENE_VIEW_SUN;
	struct recorder recorder = {
		.renderer = renderer,
		.job = renderer->job,
		.views = renderer->views[(frame + shadows) % VIEW_BUFFERS],
		.view_type = view,
		.bound = { UNSET, UNSET, UNSET, UNSET, UNSET, UNSET },
	};

	if (!write_views(renderer, recorder.views, frame) ||
	    !renderer_bind_shader(renderer, PART(CONSTANTS) | PART(MESH)))
		return false;
	bind_geometry(renderer);
	if (renderer->shadow_map.bo && !shadows)
		bind_shadow_map(renderer);

	vtile_job_begin_pass(recorder.job, pass);
	for (uint32_t i = 0; i < scene->draws.count; i++) {
		const struct scene_draw *draw = &scene->draws.items[i];

		if ((!shadows || scene_casts_shadow(scene, draw)) && !record_draw(&recorder, draw))
			return false;
	}
	VTILE_EMIT(recorder.job, end_pass, 0);
	return vtile_job_submit(recorder.job, shadows ? "shadows" : "frame",
				shadows ? 0 : DRM_VTILE_SUBMIT_END_OF_FRAME) > 0;
}
