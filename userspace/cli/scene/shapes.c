// SPDX-License-Identifier: MIT
#include "build.h"

/* The cosine of the sharpest bend in a profile that is shaded smoothly. */
#define CREASE 0.8f

/* Joins the latest @rows + 1 rows of vertices into triangles. */
static void stitch(struct scene *scene, unsigned int columns, unsigned int rows)
{
	uint32_t pitch = columns + 1, first = scene->vertices.count - pitch * (rows + 1);
	const uint32_t corners[] = { 0, 1, pitch + 1, 0, pitch + 1, pitch };

	for (unsigned int row = 0; row < rows; row++)
		for (unsigned int column = 0; column < columns; column++)
			for (size_t i = 0; i < G_N_ELEMENTS(corners); i++)
				APPEND(scene->indices, first + row * pitch + column + corners[i]);
}

static struct scene_vertex shape_vertex(const struct shape *shape, float s, float t)
{
	struct scene_vertex vertex = {
		.uv = { s * shape->repeats[0], t * shape->repeats[1] },
		.color = GLM_VEC4_ONE_INIT,
	};
	/* Step inwards, and measure across away from the edge, which may be a pole. */
	float ds = s < 0.5f ? 1e-3f : -1e-3f, dt = t < 0.5f ? 1e-3f : -1e-3f;
	vec3 up, across;

	shape->point(s, t, shape->args, vertex.position);
	shape->point(s, t + dt, shape->args, up);
	shape->point(s + ds, t + dt, shape->args, across);
	glm_vec3_sub(across, up, across);
	glm_vec3_sub(up, vertex.position, up);
	glm_vec3_divs(across, ds, across);
	glm_vec3_divs(up, dt, up);
	glm_vec3_crossn(across, up, vertex.normal);
	return vertex;
}

struct scene_mesh scene_add_shape(struct scene *scene, struct shape shape)
{
	uint32_t first = scene->indices.count;

	for (unsigned int row = 0; row <= shape.rows; row++)
		for (unsigned int column = 0; column <= shape.columns; column++)
			APPEND(scene->vertices,
			       shape_vertex(&shape, (float)column / (float)shape.columns,
					    (float)row / (float)shape.rows));
	stitch(scene, shape.columns, shape.rows);
	return (struct scene_mesh){ first, scene->indices.count - first };
}

static void segment_normal(const float profile[][2], size_t segment, vec2 normal)
{
	normal[0] = profile[segment + 1][1] - profile[segment][1];
	normal[1] = profile[segment][0] - profile[segment + 1][0];
	glm_vec2_normalize(normal);
}

/* The normal of @segment where it meets @neighbour. */
static void joint_normal(const float profile[][2], size_t segment, size_t neighbour, vec2 normal)
{
	vec2 other;

	segment_normal(profile, segment, normal);
	segment_normal(profile, neighbour, other);
	if (glm_vec2_dot(normal, other) > CREASE)
		glm_vec2_add(normal, other, normal);
}

static void add_ring(struct scene *scene, const float point[2], const vec2 normal,
		     unsigned int sides, float repeats, float v)
{
	for (unsigned int side = 0; side <= sides; side++) {
		float angle = (float)(side % sides) * TAU / (float)sides;
		float x = sinf(angle), z = cosf(angle);
		struct scene_vertex vertex = {
			.position = { x * point[0], point[1], z * point[0] },
			.normal = { x * normal[0], normal[1], z * normal[0] },
			.uv = { (float)side * repeats / (float)sides, v },
			.color = GLM_VEC4_ONE_INIT,
		};

		glm_vec3_normalize(vertex.normal);
		APPEND(scene->vertices, vertex);
	}
}

struct scene_mesh scene_add_lathe(struct scene *scene, const float profile[][2], size_t points,
				  unsigned int sides, float repeats)
{
	uint32_t first = scene->indices.count;
	float v = 0;

	for (size_t i = 0; i + 1 < points; i++) {
		const float *low = profile[i], *high = profile[i + 1];
		vec2 normal;

		joint_normal(profile, i, i ? i - 1 : i, normal);
		add_ring(scene, low, normal, sides, repeats, v);
		/* Advance by the length over the circumference, which keeps texels square. */
		v += repeats * hypotf(high[0] - low[0], high[1] - low[1]) /
		     (GLM_PIf * (low[0] + high[0]));
		joint_normal(profile, i, MIN(i + 1, points - 2), normal);
		add_ring(scene, high, normal, sides, repeats, v);
		stitch(scene, sides, 1);
	}
	return (struct scene_mesh){ first, scene->indices.count - first };
}

void shape_square(float s, float t, const float *args, vec3 point)
{
	glm_vec3_copy((vec3){ 2 * s - 1, 0, 1 - 2 * t }, point);
}

void shape_sphere(float s, float t, const float *args, vec3 point)
{
	float radius = sinf(t * GLM_PIf);

	glm_vec3_copy((vec3){ sinf(s * TAU) * radius, -cosf(t * GLM_PIf), cosf(s * TAU) * radius },
		      point);
}

void shape_torus(float s, float t, const float *args, vec3 point)
{
	float radius = 1 + args[0] * cosf(t * TAU);

	glm_vec3_copy((vec3){ sinf(s * TAU) * radius, args[0] * sinf(t * TAU),
			      cosf(s * TAU) * radius },
		      point);
}
