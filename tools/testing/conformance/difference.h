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

/* In 8-bit steps. A pixel's difference is that of its worst channel. */
struct difference {
	double mean; /* of the pixels' differences */
	double bias; /* the mean signed difference, in the channel where it is greatest */
	double outliers; /* the percentage of pixels that differ by more than OUTLIER_STEPS */
	unsigned int cluster; /* the most outliers in one 8x8 block */
};

#define DIFFERENCE_FORMAT "%s: mean %.3f, bias %.3f, outliers %.4f%%, cluster %u"
#define DIFFERENCE_ARGUMENTS(d, small) \
	(small) ? "same" : "different", (d).mean, (d).bias, (d).outliers, (d).cluster

struct difference difference_measure(const struct pictures *pictures);

/* Whether it is no more than two correct renderers would show for @scene. */
bool difference_is_small(struct difference difference, const struct scene *scene);

/* Writes a PNG of both pictures and, below them, their difference made 16 times greater. */
void difference_save(const struct pictures *pictures, const char *path);

#endif /* DIFFERENCE_H */
