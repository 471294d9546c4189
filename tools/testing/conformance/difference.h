/* SPDX-License-Identifier: MIT */
#ifndef DIFFERENCE_H
#define DIFFERENCE_H

#include "scene/scene.h"

/* Two pictures of a scene, as RGBA rows whose alpha does not count. */
struct pictures {
	const uint8_t *vtile;
	const uint8_t *llvmpipe;
	uint32_t width;
	uint32_t height;
};

/*
 * True if they differ no more than two correct renderers would on @scene. Either way it prints
 * "same" or "different" and the measures, with no newline.
 */
bool difference_judge(const struct pictures *pictures, const struct scene *scene);

/* Writes a PNG of both pictures and, below them, their difference made 16 times greater. */
void difference_save(const struct pictures *pictures, const char *path);

#endif /* DIFFERENCE_H */
