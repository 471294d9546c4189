/* SPDX-License-Identifier: MIT */
#ifndef DRAW_INTERNAL_H
#define DRAW_INTERNAL_H

#include "renderer.h"
#include "shader_parts.h"

/*
 * The build lists the files in shaders/ as SHADER_PARTS(X), which is X(NAME, text)
 * for each. A shader is a set of them, joined in that order.
 */
#define PART_ENUM(NAME, text) PART_##NAME,
enum shader_part {
	SHADER_PARTS(PART_ENUM) PART_COUNT
};

#define PART(name) (1u << PART_##name)

/* The CPU prepares one frame's views while the GPU reads another's. */
#define VIEW_BUFFERS 3

struct renderer {
	struct vtile_device *device;
	struct vtile_context *context;
	struct vtile_job *job;
	const struct scene *scene;
	struct renderer_options options;

	GPtrArray *bos; /* owns every buffer below */
	GArray *shaders;
	struct vtile_bo *vertices, *indices, *instances, *materials;
	struct vtile_bo *views[VIEW_BUFFERS];
	struct vtile_image *textures;
	struct vtile_image shadow_map;
	struct vtile_image backdrop;
	struct vtile_image picture;
	struct vtile_packet_begin_pass pass;
};

/* These buffers last as long as the renderer. */
struct vtile_bo *renderer_keep(struct renderer *renderer, struct vtile_bo *bo);
bool renderer_add_image(struct renderer *renderer, struct vtile_image *image);

void renderer_init_shaders(struct renderer *renderer);
bool renderer_bind_shader(struct renderer *renderer, uint32_t parts);

bool renderer_make_textures(struct renderer *renderer);

/* Records and submits the scene's draws: into the shadow map for SCENE_VIEW_SUN. */
bool renderer_run_pass(struct renderer *renderer, const struct vtile_packet_begin_pass *pass,
		       enum scene_view_type view, unsigned int frame);

#endif /* DRAW_INTERNAL_H */
