/* SPDX-License-Identifier: MIT */
#ifndef STAGE_H
#define STAGE_H

/* A scene, set up on vtile. These functions exit on failure. */

#include "draw/renderer.h"

struct stage {
	struct renderer_options options;
	struct scene *scene;
	struct vtile_device *device;
	struct vtile_context *context;
	struct renderer *renderer;
};

/* Exits with libvtile's error unless @success. */
void require(bool success);

/* The generated scenes and then the models, by name; NULL past the end. */
const char *stage_scene_name(unsigned int index);

void stage_open(struct stage *stage, const char *name, uint32_t width, uint32_t height,
		uint32_t samples);
void stage_close(struct stage *stage);

/* Waits for the last frame, and returns its RGBA rows in memory for g_free(). */
uint8_t *stage_pixels(const struct stage *stage);

#endif /* STAGE_H */
