/* SPDX-License-Identifier: MIT */
#ifndef SCENE_H
#define SCENE_H

/*
 * A scene as plain data, for any renderer. The world is right-handed with y up,
 * colours are linear, and a texture's first row is at v = 0.
 */

#include <stdbool.h>
#include <stdint.h>

#include <glib.h>

#define SCENE_ARRAY(type)       \
	struct {                \
		type *items;    \
		uint32_t count; \
	}

struct scene_vertex {
	float position[3];
	float normal[3];
	float uv[2];
	float color[4];
};

/* A list of triangles, anticlockwise from the front. Indices count from the scene's first vertex. */
struct scene_mesh {
	uint32_t first_index;
	uint32_t index_count;
};

/* The matrices are rows. */
struct scene_instance {
	float transform[3][4];
	float normal_transform[3][3];
	float color[4];
};

enum scene_pattern {
	SCENE_PATTERN_NONE,
	SCENE_PATTERN_MOSAIC,
	SCENE_PATTERN_LATTICE,
	SCENE_PATTERN_STONE,
	SCENE_PATTERN_FROND,
	SCENE_PATTERN_SKY,
	SCENE_PATTERN_COUNT,
};

/* sRGB colour and straight alpha in four bytes, from @pixels or else drawn by the renderer. */
struct scene_texture {
	uint32_t width;
	uint32_t height;
	uint8_t *pixels;
	enum scene_pattern pattern;
};

enum scene_wrap {
	SCENE_WRAP_REPEAT,
	SCENE_WRAP_CLAMP,
	SCENE_WRAP_MIRROR
};

enum scene_alpha {
	SCENE_ALPHA_OPAQUE,
	SCENE_ALPHA_MASK, /* discard below the cutoff */
	SCENE_ALPHA_BLEND, /* over what is there, without writing depth */
};

/* What shaders read of a material. */
struct scene_surface {
	float color[4];
	float emission[3];
	float cutoff;
	float specular;
	float shininess;
	float fresnel; /* how much of its alpha it loses at a grazing angle */
};

struct scene_material {
	struct scene_surface surface;
	uint32_t texture; /* index plus 1, or 0 for none */
	enum scene_wrap wrap[2];
	enum scene_alpha alpha;
	bool two_sided;
	bool unlit; /* which also means no fog, and that it casts no shadow */
};

struct scene_draw {
	struct scene_mesh mesh;
	uint32_t material;
	uint32_t first_instance;
	uint32_t instance_count;
	bool clockwise; /* front faces are, because the transform or the view mirrors them */
	bool reflected; /* drawn with SCENE_VIEW_REFLECTED */
};

/* It orbits @target. Angles are in radians. */
struct scene_camera {
	float target[3];
	float distance;
	float yaw;
	float pitch;
	float field_of_view; /* from top to bottom */
	float near, far;
};

struct scene_light {
	float direction[3]; /* to the sun, of length 1 */
	float sun[3];
	float sky[3];
	float ground[3];
	float fill[3]; /* from the eye */
	float fog[3]; /* also the background */
	float fog_density;
};

struct scene {
	SCENE_ARRAY(struct scene_vertex) vertices;
	SCENE_ARRAY(uint32_t) indices;
	SCENE_ARRAY(struct scene_instance) instances;
	SCENE_ARRAY(struct scene_texture) textures;
	SCENE_ARRAY(struct scene_material) materials;
	SCENE_ARRAY(struct scene_draw) draws; /* in order */
	struct scene_camera camera;
	struct scene_light light;
	float shadow_radius; /* of the ball about the origin that has shadows, or 0 */
	unsigned int pixel_bytes; /* of the targets that it is meant for */
};

enum scene_view_type {
	SCENE_VIEW_CAMERA,
	SCENE_VIEW_REFLECTED, /* in the plane y = 0 */
	SCENE_VIEW_SUN,
	SCENE_VIEW_COUNT,
};

/* What shaders read of a frame. The matrices are rows, and clip-space y = -1 is the top. */
struct scene_view {
	float world_to_clip[4][4];
	float world_to_shadow[3][4];
	float eye[3];
	struct scene_light light;
};

struct scene_generator {
	const char *name;
	const char *summary;
	void (*generate)(struct scene *scene);
};

/* The first is the default, and the last has no name. */
extern const struct scene_generator scene_generators[];

#define SCENE_ERROR g_quark_from_static_string("scene")

enum scene_error {
	SCENE_ERROR_OTHER,
	SCENE_ERROR_TEXTURE
};

struct scene *scene_generate(const char *name, GError **error);

struct scene_import_options {
	float aspect; /* of the picture that the model should fill */
	bool z_up;
	bool skip_bad_textures;
	void (*warn)(const char *message);
};

struct scene *scene_import(const char *path, const struct scene_import_options *options,
			   GError **error);

void scene_free(struct scene *scene);

/* The camera turns by a fixed step in each frame. */
void scene_view(const struct scene *scene, enum scene_view_type type, unsigned int frame,
		float aspect, struct scene_view *view);

static inline bool scene_casts_shadow(const struct scene *scene, const struct scene_draw *draw)
{
	const struct scene_material *material = &scene->materials.items[draw->material];

	return !draw->reflected && !material->unlit && material->alpha != SCENE_ALPHA_BLEND;
}

#endif /* SCENE_H */
