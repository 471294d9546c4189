/* SPDX-License-Identifier: MIT */
#ifndef TWIN_H
#define TWIN_H

/* Draws a scene as `vtile render` does, with the current GL or ES context. */

#include "draw/renderer.h"

struct twin;

/*
 * Of @options it reads the size and the samples. The texels of generated patterns are inputs, so
 * their first levels are taken from @patterns, which must have finished its jobs.
 */
struct twin *twin_create(const struct scene *scene, const struct renderer_options *options,
			 const struct renderer *patterns);
void twin_destroy(struct twin *twin);

/* Flushes the frame, as a swap would, and does not wait for it. */
void twin_draw(struct twin *twin, unsigned int frame);

/* Waits for the last frame, and returns its RGBA rows in memory for g_free(). */
uint8_t *twin_pixels(const struct twin *twin);

/* The shaders. Macros named after the flags choose their parts. */
#define TWIN_FEATURES(X) X(TEXTURE) X(CUTOUT) X(COLOR) X(LIGHT) X(SHADOW) X(GBUFFER)

extern const char twin_declarations[], twin_vertex_shader[], twin_fragment_shader[];

#endif /* TWIN_H */
