/* SPDX-License-Identifier: MIT */
#ifndef DRAW_RENDERER_H
#define DRAW_RENDERER_H

/* Draws a scene with libvtile. On failure, vtile_error() says why. */

#include <vtile/vtile.h>

#include "scene/scene.h"

#define RENDERER_SHADOW_SIZE 1024

enum renderer_filter {
	RENDERER_NEAREST,
	RENDERER_BILINEAR,
	RENDERER_TRILINEAR
};

struct renderer_options {
	uint32_t width;
	uint32_t height;
	uint32_t samples;
	unsigned int pixel_bytes; /* 8, 20 or 40; or 0 for the scene's own */
	enum vtile_layout layout; /* of textures */
	enum renderer_filter filter; /* the first two take the nearest mipmap level */
	bool backdrop; /* each frame copies a gradient into the first target, and loads that */
};

struct renderer;

/* Uploads @scene, which must outlive the renderer, and queues its textures and shadow map. */
struct renderer *renderer_create(struct vtile_device *device, struct vtile_context *context,
				 const struct scene *scene, const struct renderer_options *options);
void renderer_destroy(struct renderer *renderer);

/* Queues a frame as one job. */
bool renderer_draw(struct renderer *renderer, unsigned int frame);

/* Waits for the last frame. Returns its sRGB pixels from the top row, each as R, G, B and junk. */
const uint8_t *renderer_pixels(struct renderer *renderer, uint32_t *stride);

/* The image of one of the scene's textures, with its mipmaps. */
const struct vtile_image *renderer_texture(const struct renderer *renderer, uint32_t index);

#endif /* DRAW_RENDERER_H */
