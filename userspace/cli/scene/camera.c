// SPDX-License-Identifier: MIT
#include "build.h"

#define FRAMES_PER_TURN 180
#define FRAME_FILL 0.88f

void scene_camera_direction(const struct scene_camera *camera, unsigned int frame, vec3 direction)
{
	float yaw = camera->yaw + (float)(frame % FRAMES_PER_TURN) * (TAU / FRAMES_PER_TURN);

	direction[0] = sinf(yaw) * cosf(camera->pitch);
	direction[1] = sinf(camera->pitch);
	direction[2] = cosf(yaw) * cosf(camera->pitch);
}

static void to_clip(mat4 projection, vec3 eye, vec3 target, mat4 matrix)
{
	projection[1][1] = -projection[1][1];
	glm_lookat(eye, target, GLM_YUP, matrix);
	glm_mat4_mul(projection, matrix, matrix);
}

static void camera_matrix(struct scene_camera camera, unsigned int frame, float aspect, vec3 eye,
			  mat4 matrix)
{
	mat4 projection;

	scene_camera_direction(&camera, frame, eye);
	glm_vec3_scale(eye, camera.distance, eye);
	glm_vec3_add(eye, camera.target, eye);
	glm_perspective(camera.field_of_view, aspect, camera.near, camera.far, projection);
	to_clip(projection, eye, camera.target, matrix);
}

static void sun_matrix(struct scene_light light, float radius, mat4 matrix)
{
	mat4 projection;

	glm_ortho(-radius, radius, -radius, radius, -4 * radius, 4 * radius, projection);
	to_clip(projection, light.direction, GLM_VEC3_ZERO, matrix);
}

void scene_view(const struct scene *scene, enum scene_view_type type, unsigned int frame,
		float aspect, struct scene_view *view)
{
	mat4 matrix, sun = GLM_MAT4_IDENTITY_INIT;

	view->light = scene->light;
	if (scene->shadow_radius)
		sun_matrix(scene->light, scene->shadow_radius, sun);
	for (int row = 0; row < 3; row++)
		for (int column = 0; column < 4; column++)
			view->world_to_shadow[row][column] = (sun[column][row] + sun[column][3]) /
							     2;

	camera_matrix(scene->camera, frame, aspect, view->eye, matrix);
	if (type == SCENE_VIEW_REFLECTED) {
		glm_vec4_negate(matrix[1]);
		view->eye[1] = -view->eye[1];
	}
	glm_mat4_transpose_to(type == SCENE_VIEW_SUN ? sun : matrix, matrix);
	memcpy(view->world_to_clip, matrix, sizeof(matrix));
}

/* The planes that bound the view: each axis of the picture both ways, then near and far. */
#define PLANES 6

/* Moves each plane out along its normal until it touches the draw. */
static void push_planes(const struct scene *scene, const struct scene_draw *draw,
			const struct scene_instance *instance, vec3 normals[PLANES],
			float reach[PLANES])
{
	const uint32_t *indices = scene->indices.items + draw->mesh.first_index;
	uint32_t first = UINT32_MAX, last = 0;
	vec4 planes[PLANES] = { 0 };

	for (int p = 0; p < PLANES; p++)
		for (int row = 0; row < 3; row++)
			for (int column = 0; column < 4; column++)
				planes[p][column] += normals[p][row] *
						     instance->transform[row][column];
	for (uint32_t i = 0; i < draw->mesh.index_count; i++) {
		first = MIN(first, indices[i]);
		last = MAX(last, indices[i]);
	}
	for (uint32_t i = first; i <= last; i++) {
		for (int p = 0; p < PLANES; p++) {
			float distance = glm_vec3_dot(planes[p],
						      scene->vertices.items[i].position) +
					 planes[p][3];

			if (distance > reach[p] && isfinite(distance))
				reach[p] = distance;
		}
	}
}

/* Moves @centre to the origin and scales, so that no model is too big or too small to light. */
static void normalize_world(struct scene *scene, const vec3 centre, float scale)
{
	for (uint32_t i = 0; i < scene->instances.count; i++) {
		for (int row = 0; row < 3; row++) {
			float *values = scene->instances.items[i].transform[row];

			values[3] -= centre[row];
			for (int column = 0; column < 4; column++)
				values[column] *= scale;
		}
	}
}

bool scene_frame(struct scene *scene, float aspect)
{
	struct scene_camera *camera = &scene->camera;
	float slope = tanf(camera->field_of_view / 2) * FRAME_FILL;
	const float slopes[3] = { slope * aspect, slope, 0 };
	float reach[PLANES], eye, distance;
	vec3 normals[PLANES], middle, centre;
	mat3 axes;

	scene_camera_direction(camera, 0, axes[2]);
	glm_vec3_crossn(GLM_YUP, axes[2], axes[0]);
	glm_vec3_cross(axes[2], axes[0], axes[1]);
	for (int p = 0; p < PLANES; p++) {
		glm_vec3_scale(axes[p / 2], p % 2 ? -1 : 1, normals[p]);
		glm_vec3_muladds(axes[2], slopes[p / 2], normals[p]);
		reach[p] = -INFINITY;
	}
	for (uint32_t i = 0; i < scene->draws.count; i++) {
		const struct scene_draw *draw = &scene->draws.items[i];

		for (uint32_t j = 0; j < draw->instance_count; j++)
			push_planes(scene, draw, &scene->instances.items[draw->first_instance + j],
				    normals, reach);
	}

	/* The eye is where the further pair of opposite planes meets, and clear of the model. */
	for (size_t axis = 0; axis < 3; axis++)
		middle[axis] = (reach[2 * axis] - reach[2 * axis + 1]) / 2;
	eye = fmaxf((reach[0] + reach[1]) / (2 * slopes[0]),
		    (reach[2] + reach[3]) / (2 * slopes[1]));
	distance = fmaxf(eye - middle[2], reach[4] + reach[5]);
	if (!isnormal(distance) || distance < 0)
		return false;

	glm_mat3_mulv(axes, middle, centre);
	normalize_world(scene, centre, 1 / distance);
	camera->distance = 1;
	camera->near = 0.1f;
	camera->far = 10;
	return true;
}
