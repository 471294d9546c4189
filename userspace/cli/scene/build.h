/* SPDX-License-Identifier: MIT */
#ifndef SCENE_BUILD_H
#define SCENE_BUILD_H

/* What the generators and the importer build scenes with. */

#include <cglm/cglm.h>

#include "scene.h"

#define TAU (2 * GLM_PIf)

/* Appends a value to a SCENE_ARRAY(), and gives its index. */
#define APPEND(array, value)                                                                    \
	((array).items = scene_make_room((array).items, (array).count, sizeof(*(array).items)), \
	 (array).items[(array).count] = (value), (array).count++)

void *scene_make_room(void *items, uint32_t count, size_t size);

/* An empty scene in studio light. */
struct scene *scene_new(void);

uint32_t scene_add_material(struct scene *scene, struct scene_material material);

/* Returns the value for a material's texture. */
uint32_t scene_add_pattern(struct scene *scene, enum scene_pattern pattern, uint32_t width,
			   uint32_t height);

void scene_add_instance(struct scene *scene, mat4 transform, const float color[4]);

/* An instance is scaled, tilted about z, turned about y and then moved. */
struct placement {
	vec3 at;
	float scale;
	float tilt;
	float turn;
};

void scene_placement_matrix(struct placement placement, mat4 matrix);
void scene_place(struct scene *scene, struct placement placement, const float color[4]);

/* Draws the instances from @first_instance to the latest. */
void scene_add_draw(struct scene *scene, struct scene_mesh mesh, uint32_t material,
		    uint32_t first_instance);

/* Points the camera, from where its angles say, so that everything just fits. */
bool scene_frame(struct scene *scene, float aspect);

/* The direction from the camera's target to its eye. */
void scene_camera_direction(const struct scene_camera *camera, unsigned int frame, vec3 direction);

/* Gives the point at (s, t), each from 0 to 1. From the front, s runs right and t runs up. */
typedef void shape_fn(float s, float t, const float *args, vec3 point);

struct shape {
	shape_fn *point;
	float args[4];
	unsigned int columns, rows;
	float repeats[2]; /* of the texture */
};

struct scene_mesh scene_add_shape(struct scene *scene, struct shape shape);

/* Turns a profile of (radius, height) points, from the bottom up, about the y axis. */
struct scene_mesh scene_add_lathe(struct scene *scene, const float profile[][2], size_t points,
				  unsigned int sides, float repeats);

shape_fn shape_square; /* from -1 to 1 in x and z, facing up */
shape_fn shape_sphere; /* of radius 1 */
shape_fn shape_torus; /* of radius 1 about y; args[0] is that of the tube */

void scene_generate_pavilion(struct scene *scene);

#endif /* SCENE_BUILD_H */
