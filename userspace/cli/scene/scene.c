// SPDX-License-Identifier: MIT
#include "build.h"

/* Room doubles whenever the count reaches a power of two. */
void *scene_make_room(void *items, uint32_t count, size_t size)
{
	return count & (count - 1) ? items : g_realloc_n(items, MAX(2 * (size_t)count, 1), size);
}

struct scene *scene_new(void)
{
	struct scene *scene = g_new0(struct scene, 1);

	scene->pixel_bytes = 8;
	scene->camera = (struct scene_camera){
		.yaw = 0.65f,
		.pitch = 0.45f,
		.field_of_view = 0.6f,
		.near = 0.5f,
		.far = 1000,
	};
	scene->light = (struct scene_light){
		.direction = { 0, 0.8f, 0.6f },
		.sun = { 0.66f, 0.62f, 0.56f },
		.sky = { 0.22f, 0.24f, 0.28f },
		.ground = { 0.09f, 0.08f, 0.07f },
		.fill = { 0.2f, 0.2f, 0.2f },
		.fog = { 0.05f, 0.06f, 0.08f },
	};
	return scene;
}

void scene_free(struct scene *scene)
{
	if (!scene)
		return;
	for (uint32_t i = 0; i < scene->textures.count; i++)
		g_free(scene->textures.items[i].pixels);
	g_free(scene->vertices.items);
	g_free(scene->indices.items);
	g_free(scene->instances.items);
	g_free(scene->textures.items);
	g_free(scene->materials.items);
	g_free(scene->draws.items);
	g_free(scene);
}

uint32_t scene_add_material(struct scene *scene, struct scene_material material)
{
	return APPEND(scene->materials, material);
}

uint32_t scene_add_pattern(struct scene *scene, enum scene_pattern pattern, uint32_t width,
			   uint32_t height)
{
	struct scene_texture texture = { .width = width, .height = height, .pattern = pattern };

	return APPEND(scene->textures, texture) + 1;
}

void scene_add_instance(struct scene *scene, mat4 transform, const float color[4])
{
	float largest = FLT_MIN;
	struct scene_instance instance;
	mat3 rows;

	for (int row = 0; row < 3; row++) {
		for (int column = 0; column < 4; column++)
			instance.transform[row][column] = transform[column][row];
		glm_vec3(instance.transform[row], rows[row]);
		largest = fmaxf(largest, glm_vec3_norm_inf(rows[row]));
	}
	/* Cofactors turn normals as the inverse transpose does, and exist for a flattened model. */
	glm_mat3_scale(rows, 1 / largest);
	for (int row = 0; row < 3; row++)
		glm_vec3_cross(rows[(row + 1) % 3], rows[(row + 2) % 3],
			       instance.normal_transform[row]);
	if (glm_mat3_det(rows) < 0)
		glm_mat3_scale(instance.normal_transform, -1);
	memcpy(instance.color, color ? color : GLM_VEC4_ONE, sizeof(instance.color));
	APPEND(scene->instances, instance);
}

void scene_placement_matrix(struct placement placement, mat4 matrix)
{
	glm_translate_make(matrix, placement.at);
	glm_rotate_y(matrix, placement.turn, matrix);
	glm_rotate_z(matrix, placement.tilt, matrix);
	glm_scale_uni(matrix, placement.scale);
}

void scene_place(struct scene *scene, struct placement placement, const float color[4])
{
	mat4 matrix;

	scene_placement_matrix(placement, matrix);
	scene_add_instance(scene, matrix, color);
}

void scene_add_draw(struct scene *scene, struct scene_mesh mesh, uint32_t material,
		    uint32_t first_instance)
{
	struct scene_draw draw = {
		.mesh = mesh,
		.material = material,
		.first_instance = first_instance,
		.instance_count = scene->instances.count - first_instance,
	};

	APPEND(scene->draws, draw);
}
