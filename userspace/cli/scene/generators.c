// SPDX-License-Identifier: MIT
/* The list of generated scenes, and those that each stress one part of a GPU. */
#include "build.h"

#define GOLDEN_ANGLE 2.39996f

static const struct scene_material glossy = {
	.surface = { .color = GLM_VEC4_ONE_INIT,
		     .cutoff = 0.5f,
		     .specular = 0.4f,
		     .shininess = 40 },
};

static void rainbow(float hue, vec4 color)
{
	for (int i = 0; i < 3; i++)
		color[i] = 0.55f + 0.45f * cosf(TAU * (hue - (float)i / 3));
	color[3] = 1;
}

static uint32_t add_patterned(struct scene *scene, enum scene_pattern pattern, uint32_t size)
{
	struct scene_material material = glossy;

	material.texture = scene_add_pattern(scene, pattern, size, size);
	return scene_add_material(scene, material);
}

/* Sheets that mostly fill the picture, from the furthest to the nearest. */
static void add_layers(struct scene *scene, enum scene_pattern pattern, enum scene_alpha mode,
		       float alpha)
{
	const int layers = 16;
	struct shape sheet = { shape_square, .columns = 4, .rows = 4, .repeats = { 2, 2 } };
	uint32_t material = add_patterned(scene, pattern, 512);

	scene->materials.items[material].alpha = mode;
	for (int i = 0; i < layers; i++) {
		float step = (float)i / (float)layers;
		struct placement placement = { { 0, step - 1, 0 }, 7 - 5.5f * step, 0, 3 * step };
		vec4 color;

		rainbow(step, color);
		color[3] = alpha;
		scene_place(scene, placement, color);
	}
	scene_add_draw(scene, scene_add_shape(scene, sheet), material, 0);
	scene->camera.pitch = 1.2f;
	scene->camera.distance = 8;
}

static void generate_overdraw(struct scene *scene)
{
	add_layers(scene, SCENE_PATTERN_MOSAIC, SCENE_ALPHA_OPAQUE, 1);
}

static void generate_blending(struct scene *scene)
{
	add_layers(scene, SCENE_PATTERN_MOSAIC, SCENE_ALPHA_BLEND, 0.3f);
}

static void generate_discard(struct scene *scene)
{
	add_layers(scene, SCENE_PATTERN_LATTICE, SCENE_ALPHA_MASK, 1);
}

/* Places the @index of @count things that evenly fill a disc of radius 1. */
static void place_in_disc(struct scene *scene, int index, int count, float size)
{
	float radius = sqrtf(((float)index + 0.5f) / (float)count);
	float angle = (float)index * GOLDEN_ANGLE;
	struct placement placement = {
		.at = { radius * sinf(angle), 0, radius * cosf(angle) },
		.scale = size / sqrtf((float)count),
		.tilt = 2 * radius,
		.turn = angle,
	};
	vec4 color;

	rainbow(radius, color);
	scene_place(scene, placement, color);
}

static void look_at_disc(struct scene *scene)
{
	scene->camera.pitch = 0.8f;
	scene->camera.distance = 1.9f;
	scene->camera.far = 10;
}

static void add_disc(struct scene *scene, struct shape shape, uint32_t material, int count,
		     float size)
{
	for (int i = 0; i < count; i++)
		place_in_disc(scene, i, count, size);
	scene_add_draw(scene, scene_add_shape(scene, shape), material, 0);
	look_at_disc(scene);
}

static void generate_targets(struct scene *scene)
{
	struct shape ball = { shape_sphere, .columns = 24, .rows = 12, .repeats = { 2, 1 } };

	add_disc(scene, ball, add_patterned(scene, SCENE_PATTERN_MOSAIC, 512), 100, 1.1f);
	scene->pixel_bytes = 20;
}

static void generate_triangles(struct scene *scene)
{
	struct shape ring = { shape_torus, { 0.4f }, .columns = 50, .rows = 20 };

	add_disc(scene, ring, scene_add_material(scene, glossy), 500, 0.7f);
}

static void generate_draws(struct scene *scene)
{
	const int draws = 5000, materials = 50;
	struct shape ring = { shape_torus, { 0.4f }, .columns = 6, .rows = 3 };
	struct scene_mesh mesh = scene_add_shape(scene, ring);

	for (int i = 0; i < materials; i++) {
		struct scene_material material = glossy;

		glm_vec3_fill(material.surface.color, 1 - 0.01f * (float)i);
		scene_add_material(scene, material);
	}
	for (int i = 0; i < draws; i++) {
		place_in_disc(scene, i, draws, 0.8f);
		scene_add_draw(scene, mesh, i % materials, i);
	}
	look_at_disc(scene);
}

/* A square of hills that tiles. */
static void shape_hills(float s, float t, const float *args, vec3 point)
{
	shape_square(s, t, args, point);
	point[1] = 0.09f * sinf(s * TAU) * cosf(t * TAU) + 0.03f * sinf((2 * s + t) * TAU);
}

static void generate_terrain(struct scene *scene)
{
	const int reach = 5;
	struct shape hills = { shape_hills, .columns = 20, .rows = 20, .repeats = { 4, 4 } };

	for (int z = -reach; z <= reach; z++)
		for (int x = -reach; x <= reach; x++)
			scene_place(scene,
				    (struct placement){ { 20 * (float)x, 0, 20 * (float)z },
							.scale = 10 },
				    NULL);
	scene_add_draw(scene, scene_add_shape(scene, hills),
		       add_patterned(scene, SCENE_PATTERN_MOSAIC, 1024), 0);
	scene->camera.pitch = 0.3f;
	scene->camera.distance = 16;
	glm_vec3_copy((vec3){ 0.55f, 0.62f, 0.72f }, scene->light.fog);
	scene->light.fog_density = 0.012f;
}

const struct scene_generator scene_generators[] = {
	{ "pavilion", "a pavilion in a pool, with shadows and reflections",
	  scene_generate_pavilion },
	{ "overdraw", "16 opaque layers, back to front", generate_overdraw },
	{ "blending", "16 blended layers", generate_blending },
	{ "discard", "16 layers of cut-outs", generate_discard },
	{ "targets", "textured balls into four colour targets", generate_targets },
	{ "triangles", "a million small triangles", generate_triangles },
	{ "draws", "5,000 draws, each with a change of material", generate_draws },
	{ "terrain", "hills with a strongly minified texture", generate_terrain },
	{ 0 },
};

struct scene *scene_generate(const char *name, GError **error)
{
	g_autoptr(GString) names = g_string_new(NULL);

	for (const struct scene_generator *entry = scene_generators; entry->name; entry++) {
		if (!strcmp(name, entry->name)) {
			struct scene *scene = scene_new();

			entry->generate(scene);
			return scene;
		}
		g_string_append_printf(names, "%s%s", names->len ? ", " : "", entry->name);
	}
	g_set_error(error, SCENE_ERROR, 0, "there is no scene '%s'; choose from %s", name,
		    names->str);
	return NULL;
}
