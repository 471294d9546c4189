// SPDX-License-Identifier: MIT
/*
 * Domed pavilions and palms in a tiled pool at sunset. The reflection is the
 * whole scene drawn again upside down, with the pool blended over it.
 */
#include "build.h"

#define BAYS 8
#define ARCADE_RADIUS 3.0f
#define ARCADE_THICKNESS 0.44f
#define SPRING_HEIGHT 3.2f /* where the arches leave the columns */
#define ARCADE_HEIGHT 4.9f
#define PALM_HEIGHT 6.0f
#define PALM_LEAN 1.3f
#define FRONDS 22
#define HORIZON 400.0f

#define LATHE(scene, profile, sides, repeats) \
	scene_add_lathe(scene, profile, G_N_ELEMENTS(profile), sides, repeats)

struct palette {
	uint32_t stone, marble, mosaic, lattice, gold, bark, frond, hills, sky, water, glass, flame;
};

static const struct placement pavilions[] = {
	{ { 0, 0, 0 }, 1, 0, 0.25f },	 { { -16, 0, -36 }, 0.85f, 0, 0 },
	{ { 25, 0, -60 }, 0.85f, 0, 0 }, { { 30, 0, 36 }, 0.85f, 0, 0 },
	{ { -42, 0, 20 }, 0.85f, 0, 0 },
};

static const struct placement palms[] = {
	{ { -11.2f, 0, 0.5f }, 1.25f, 0, 0.3f },
	{ { -11.6f, 0, 2.4f }, 0.8f, 0, 3.6f },
	{ { 10.2f, 0, -2.5f }, 1.35f, 0, 3.3f },
	{ { 11.8f, 0, -1.2f }, 0.85f, 0, 5.9f },
	{ { -22.5f, 0, -38 }, 1.1f, 0, 3.4f },
	{ { 33, 0, -58 }, 1.2f, 0, 0.3f },
	{ { 18, 0, -62 }, 1, 0, 3 },
};

static const struct placement lanterns[] = {
	{ { -6.2f, 0, 6 }, 0.4f, 0, 0 },   { { -4.6f, 0, 8.6f }, 0.28f, 0, 0 },
	{ { 5.8f, 0, 7 }, 0.44f, 0, 0 },   { { 7.8f, 0, 4.4f }, 0.3f, 0, 0 },
	{ { -7.4f, 0, -12 }, 0.4f, 0, 0 }, { { 9, 0, -16 }, 0.4f, 0, 0 },
};

static uint32_t add_paint(struct scene *scene, uint32_t texture, const vec4 color, float specular)
{
	struct scene_material material = {
		.surface = { .cutoff = 0.5f, .specular = specular, .shininess = 48 },
		.texture = texture,
	};

	memcpy(material.surface.color, color, sizeof(vec4));
	return scene_add_material(scene, material);
}

static struct palette add_palette(struct scene *scene)
{
	uint32_t stone = scene_add_pattern(scene, SCENE_PATTERN_STONE, 256, 256);
	uint32_t mosaic = scene_add_pattern(scene, SCENE_PATTERN_MOSAIC, 512, 512);
	uint32_t lattice = scene_add_pattern(scene, SCENE_PATTERN_LATTICE, 256, 256);
	uint32_t frond = scene_add_pattern(scene, SCENE_PATTERN_FROND, 128, 256);
	uint32_t sky = scene_add_pattern(scene, SCENE_PATTERN_SKY, 1024, 256);
	struct scene_material *materials;
	struct palette p;

	p.stone = add_paint(scene, stone, (vec4){ 0.8f, 0.56f, 0.38f, 1 }, 0);
	p.marble = add_paint(scene, stone, (vec4){ 0.85f, 0.78f, 0.68f, 1 }, 0.15f);
	p.mosaic = add_paint(scene, mosaic, GLM_VEC4_ONE, 0.5f);
	p.lattice = add_paint(scene, lattice, (vec4){ 0.85f, 0.72f, 0.52f, 1 }, 0);
	p.gold = add_paint(scene, 0, (vec4){ 0.85f, 0.5f, 0.08f, 1 }, 1);
	p.bark = add_paint(scene, stone, (vec4){ 0.3f, 0.18f, 0.1f, 1 }, 0);
	p.frond = add_paint(scene, frond, GLM_VEC4_ONE, 0.1f);
	p.hills = add_paint(scene, 0, (vec4){ 0.04f, 0.05f, 0.3f, 1 }, 0);
	p.sky = add_paint(scene, sky, GLM_VEC4_ONE, 0);
	p.water = add_paint(scene, mosaic, (vec4){ 0.12f, 0.5f, 0.5f, 0.95f }, 0);
	p.glass = add_paint(scene, 0, (vec4){ 0.8f, 0.3f, 0.05f, 0.5f }, 3);
	p.flame = add_paint(scene, 0, (vec4){ 2, 1.4f, 0.6f, 1 }, 0);

	materials = scene->materials.items;
	materials[p.lattice].alpha = materials[p.frond].alpha = SCENE_ALPHA_MASK;
	materials[p.lattice].two_sided = materials[p.frond].two_sided = true;
	materials[p.water].alpha = materials[p.glass].alpha = SCENE_ALPHA_BLEND;
	materials[p.sky].unlit = materials[p.flame].unlit = true;
	materials[p.sky].wrap[1] = SCENE_WRAP_CLAMP;
	materials[p.water].surface.fresnel = 0.85f;
	glm_vec3_copy((vec3){ 0.7f, 0.2f, 0.02f }, materials[p.glass].surface.emission);
	return p;
}

/* Puts @copies of @part, spread about the y axis, in each of @owners. Returns the first instance. */
static uint32_t place_parts(struct scene *scene, const struct placement *owners, size_t count,
			    struct placement part, int copies)
{
	uint32_t first = scene->instances.count;
	mat4 matrix, local;

	scene_placement_matrix(part, local);
	for (size_t i = 0; i < count; i++) {
		for (int copy = 0; copy < copies; copy++) {
			scene_placement_matrix(owners[i], matrix);
			glm_rotate_y(matrix, TAU * (float)copy / (float)copies, matrix);
			glm_mat4_mul(matrix, local, matrix);
			scene_add_instance(scene, matrix, NULL);
		}
	}
	return first;
}

#define PLACE(scene, owners, copies, ...) \
	place_parts(scene, owners, G_N_ELEMENTS(owners), (struct placement){ __VA_ARGS__ }, copies)

/* The height of a pointed arch at @s across its bay. */
static float arch_height(float s)
{
	float x = glm_min(fabsf(2 * s - 1) / 0.8f, 1) + 0.35f;

	return SPRING_HEIGHT + sqrtf(glm_max(1.35f * 1.35f - x * x, 0));
}

/* Columns crowd towards the ends of a bay, where the arch is steep. */
static float bay_point(float s, float radius, vec3 point)
{
	float across = glm_smooth(s);

	point[0] = radius * sinf(across * TAU / BAYS);
	point[2] = radius * cosf(across * TAU / BAYS);
	return arch_height(across);
}

/* args[0] is 1 for the outer face and -1 for the inner. */
static void shape_arch_face(float s, float t, const float *args, vec3 point)
{
	float radius = ARCADE_RADIUS + args[0] * ARCADE_THICKNESS / 2;

	point[1] = glm_lerp(bay_point(args[0] > 0 ? s : 1 - s, radius, point), ARCADE_HEIGHT, t);
}

static void shape_arch_underside(float s, float t, const float *args, vec3 point)
{
	point[1] = bay_point(s, ARCADE_RADIUS + (t - 0.5f) * ARCADE_THICKNESS, point);
}

/* Tiles run level across an arch's face, whatever its outline. */
static struct scene_mesh add_arch_face(struct scene *scene, float side)
{
	uint32_t first = scene->vertices.count;
	struct scene_mesh mesh = scene_add_shape(
		scene, (struct shape){ shape_arch_face, { side }, .columns = 32, .rows = 1 });

	for (uint32_t i = first; i < scene->vertices.count; i++) {
		struct scene_vertex *vertex = &scene->vertices.items[i];

		vertex->uv[0] = atan2f(vertex->position[0], vertex->position[2]) * BAYS / TAU;
		vertex->uv[1] = (ARCADE_HEIGHT - vertex->position[1]) * BAYS /
				(TAU * ARCADE_RADIUS);
	}
	return mesh;
}

static void add_arcades(struct scene *scene, const struct palette *p)
{
	static const float column[][2] = {
		{ 0.36f, 0.6f },  { 0.36f, 0.8f },  { 0.27f, 0.85f }, { 0.29f, 0.95f },
		{ 0.19f, 1.0f },  { 0.16f, 2.7f },  { 0.22f, 2.74f }, { 0.17f, 2.8f },
		{ 0.24f, 2.95f }, { 0.36f, 3.08f }, { 0.36f, 3.22f }, { 0, 3.22f },
	};
	struct shape underside = { shape_arch_underside, .columns = 32, .rows = 1,
				   .repeats = { 1, 0.2f } };
	uint32_t first = PLACE(scene, pavilions, BAYS, { 0, 0, ARCADE_RADIUS }, .scale = 1);

	scene_add_draw(scene, LATHE(scene, column, 16, 0.25f), p->marble, first);
	first = PLACE(scene, pavilions, BAYS, .scale = 1);
	scene_add_draw(scene, add_arch_face(scene, 1), p->stone, first);
	scene_add_draw(scene, add_arch_face(scene, -1), p->mosaic, first);
	scene_add_draw(scene, scene_add_shape(scene, underside), p->marble, first);
}

static void add_floors_and_roofs(struct scene *scene, const struct palette *p)
{
	static const float steps[][2] = {
		{ 5, 0 },	{ 5, 0.2f },	{ 4.4f, 0.2f }, { 4.4f, 0.4f },
		{ 3.8f, 0.4f }, { 3.8f, 0.6f }, { 2, 0.6f },	{ 0, 0.6f },
	};
	static const float frieze[][2] = { { 3.25f, 4.85f }, { 3.25f, 5.36f } };
	static const float cornice[][2] = {
		{ 0, 4.9f },	  { 3.1f, 4.9f },   { 3.1f, 5.3f }, { 3.35f, 5.35f },
		{ 3.75f, 5.55f }, { 3.75f, 5.65f }, { 2.3f, 5.9f }, { 2.3f, 6.5f },
		{ 2.45f, 6.55f }, { 2.45f, 6.7f },  { 2.1f, 6.7f },
	};
	static const float parapet[][2] = { { 3.55f, 5.65f }, { 3.55f, 6.347f } };
	static const float dome[][2] = {
		{ 2.2f, 6.7f },	  { 2.42f, 7.0f },  { 2.56f, 7.35f }, { 2.6f, 7.7f },
		{ 2.54f, 8.05f }, { 2.38f, 8.4f },  { 2.1f, 8.75f },  { 1.72f, 9.08f },
		{ 1.28f, 9.37f }, { 0.85f, 9.62f }, { 0.48f, 9.87f }, { 0.18f, 10.15f },
	};
	static const float finial[][2] = {
		{ 0.3f, 10.0f },   { 0.1f, 10.3f },   { 0.22f, 10.42f },
		{ 0.26f, 10.55f }, { 0.2f, 10.68f },  { 0.06f, 10.78f },
		{ 0.13f, 10.92f }, { 0.04f, 11.05f }, { 0, 11.6f },
	};
	uint32_t first = PLACE(scene, pavilions, 1, .scale = 1);

	scene_add_draw(scene, LATHE(scene, steps, 64, 8), p->marble, first);
	scene_add_draw(scene, LATHE(scene, frieze, 64, 10), p->mosaic, first);
	scene_add_draw(scene, LATHE(scene, cornice, 64, 8), p->stone, first);
	scene_add_draw(scene, LATHE(scene, dome, 48, 4), p->mosaic, first);
	scene_add_draw(scene, LATHE(scene, finial, 16, 1), p->gold, first);
	scene_add_draw(scene, LATHE(scene, parapet, 64, 8), p->lattice, first);
}

static void add_armillary_spheres(struct scene *scene, const struct palette *p)
{
	static const float plinth[][2] = {
		{ 0.7f, 0.6f },	 { 0.6f, 0.8f },  { 0.25f, 0.95f },
		{ 0.18f, 1.3f }, { 0.3f, 1.45f }, { 0, 1.45f },
	};
	struct shape ring = { shape_torus, { 0.045f }, .columns = 32, .rows = 6 };
	uint32_t first = PLACE(scene, pavilions, 1, .scale = 1);

	scene_add_draw(scene, LATHE(scene, plinth, 24, 1), p->marble, first);
	first = PLACE(scene, pavilions, 3, { 0, 2.25f, 0 }, 0.9f, 1.1f, 0);
	scene_add_draw(scene, scene_add_shape(scene, ring), p->gold, first);
}

static void shape_trunk(float s, float t, const float *args, vec3 point)
{
	float radius = 0.12f + 0.14f * (1 - t) * (1 - t);

	point[0] = radius * sinf(s * TAU) + PALM_LEAN * t * t;
	point[1] = PALM_HEIGHT * t;
	point[2] = radius * cosf(s * TAU);
}

/* It runs along x, droops, and folds down from its midrib. */
static void shape_frond(float s, float t, const float *args, vec3 point)
{
	float across = s - 0.5f;

	point[0] = 2.7f * sinf(1.2f * t);
	point[1] = 0.5f * t - 1.5f * t * t - 0.6f * fabsf(across);
	point[2] = 1.1f * across;
}

static void add_palms(struct scene *scene, const struct palette *p)
{
	static const float planter[][2] = {
		{ 0.8f, 0 }, { 0.95f, 0.35f }, { 0.95f, 0.45f }, { 0.8f, 0.45f }, { 0, 0.4f },
	};
	struct shape trunk = { shape_trunk, .columns = 10, .rows = 10, .repeats = { 1, 3 } };
	struct shape frond = { shape_frond, .columns = 2, .rows = 8, .repeats = { 1, 1 } };
	uint32_t first = PLACE(scene, palms, 1, .scale = 1);

	scene_add_draw(scene, LATHE(scene, planter, 24, 2), p->stone, first);
	scene_add_draw(scene, scene_add_shape(scene, trunk), p->bark, first);
	first = scene->instances.count;
	for (int i = 0; i < FRONDS; i++) {
		float age = (float)i / FRONDS;

		PLACE(scene, palms, 1, { PALM_LEAN, PALM_HEIGHT, 0 }, 0.8f + 0.25f * sinf(3 * age),
		      1.25f - 1.6f * age, 2.4f * (float)i);
	}
	scene_add_draw(scene, scene_add_shape(scene, frond), p->frond, first);
}

/* A ring that is seen from inside. args[0] varies the skyline. */
static void shape_range(float s, float t, const float *args, vec3 point)
{
	float angle = s * TAU + args[0];

	point[0] = -sinf(s * TAU) * (1 + 0.1f * t);
	point[1] = t * (0.045f + 0.022f * sinf(7 * angle) + 0.012f * sinf(17 * angle + 1) +
			0.004f * sinf(43 * angle));
	point[2] = cosf(s * TAU) * (1 + 0.1f * t);
}

static void shape_sky(float s, float t, const float *args, vec3 point)
{
	point[0] = -sinf(s * TAU);
	point[1] = 0.55f * t;
	point[2] = cosf(s * TAU);
}

static void add_distance(struct scene *scene, const struct palette *p)
{
	struct shape range = { shape_range, .columns = 256, .rows = 1 };
	struct shape sky = { shape_sky, .columns = 48, .rows = 1, .repeats = { 1, 1 } };
	uint32_t first = scene->instances.count;

	scene_place(scene, (struct placement){ .scale = 130, .turn = 0.5f }, NULL);
	scene_place(scene, (struct placement){ .scale = 230, .turn = 2.1f }, NULL);
	scene_add_draw(scene, scene_add_shape(scene, range), p->hills, first);
	scene_place(scene, (struct placement){ .scale = HORIZON }, NULL);
	scene_add_draw(scene, scene_add_shape(scene, sky), p->sky, scene->instances.count - 1);
}

static void add_lanterns(struct scene *scene, const struct palette *p)
{
	struct scene_mesh ball =
		scene_add_shape(scene, (struct shape){ shape_sphere, .columns = 20, .rows = 10 });
	uint32_t first = PLACE(scene, lanterns, 1, { 0, 1, 0 }, .scale = 0.4f);

	PLACE(scene, pavilions, 1, { 0, 2.25f, 0 }, .scale = 0.25f);
	scene_add_draw(scene, ball, p->flame, first);
	first = PLACE(scene, lanterns, 1, { 0, 1, 0 }, .scale = 1);
	PLACE(scene, pavilions, 1, { 0, 2.25f, 0 }, .scale = 0.55f);
	scene_add_draw(scene, ball, p->glass, first);
}

/* Turns the draws so far into their reflections, then adds the pool and the originals. */
static void add_pool(struct scene *scene, const struct palette *p)
{
	struct shape water = { shape_square, .columns = 8, .rows = 8, .repeats = { 160, 160 } };
	uint32_t count = scene->draws.count;

	scene_place(scene, (struct placement){ .scale = HORIZON, .turn = 0.5f }, NULL);
	scene_add_draw(scene, scene_add_shape(scene, water), p->water, scene->instances.count - 1);
	for (uint32_t i = 0; i < count; i++) {
		struct scene_draw original = scene->draws.items[i];

		scene->draws.items[i].reflected = scene->draws.items[i].clockwise = true;
		APPEND(scene->draws, original);
	}
}

void scene_generate_pavilion(struct scene *scene)
{
	struct palette palette = add_palette(scene);

	add_distance(scene, &palette);
	add_arcades(scene, &palette);
	add_armillary_spheres(scene, &palette);
	add_floors_and_roofs(scene, &palette);
	add_palms(scene, &palette);
	add_lanterns(scene, &palette);
	add_pool(scene, &palette);

	scene->shadow_radius = 14;
	scene->camera = (struct scene_camera){
		.target = { 0, 3.4f, 0 },
		.distance = 25,
		.pitch = 0.01f,
		.field_of_view = 0.68f,
		.near = 1,
		.far = 1000,
	};
	scene->light = (struct scene_light){
		.direction = { -0.8f, 0.36f, 0.48f },
		.sun = { 1.55f, 1.0f, 0.55f },
		.sky = { 0.17f, 0.18f, 0.36f },
		.ground = { 0.08f, 0.1f, 0.16f },
		.fill = { 0.08f, 0.06f, 0.05f },
		.fog = { 0.66f, 0.32f, 0.36f },
		.fog_density = 0.0045f,
	};
}
