// SPDX-License-Identifier: MIT

#include "difference.h"

#include <err.h>
#include <glib.h>
#include <stb_image_write.h>
#include <stdio.h>

#define OUTLIER_STEPS 8
/* One texel of a shadow map may fall on the other side of an edge, and dims a patch of pixels. */
#define SHADOW_TEXEL_STEPS 40
#define BLOCK 8
#define GAIN 16

/* Lone outliers are samples that lie on an edge or at a cut-out's threshold. */
#define MAX_OUTLIERS 0.1
#define MAX_CLUSTER 12

/* For each of srgb_conversions(). */
#define MAX_MEAN 0.4
#define MAX_BIAS 0.2

/* In 8-bit steps. A pixel's difference is that of its worst channel. */
struct difference {
	double mean; /* of the pixels' differences */
	double bias; /* the mean signed difference, in the channel where it is greatest */
	double outliers; /* the percentage of pixels that differ by more than OUTLIER_STEPS */
	unsigned int
		cluster; /* the most pixels in one block that differ by more than cluster_steps */
};

static struct difference measure(const struct pictures *pictures, int cluster_steps)
{
	size_t columns = pictures->width / BLOCK + 1, rows = pictures->height / BLOCK + 1;
	size_t count = (size_t)pictures->width * pictures->height;
	unsigned int *blocks = g_new0(unsigned int, columns *rows);
	struct difference result = {};
	double signed_sums[3] = {};

	for (size_t i = 0; i < count; i++) {
		size_t block = i / pictures->width / BLOCK * columns + i % pictures->width / BLOCK;
		int worst = 0;

		for (size_t channel = 0; channel < 3; channel++) {
			int step = pictures->vtile[4 * i + channel] -
				   pictures->llvmpipe[4 * i + channel];

			signed_sums[channel] += step;
			worst = MAX(worst, abs(step));
		}
		result.mean += worst;
		result.outliers += worst > OUTLIER_STEPS;
		if (worst > cluster_steps) {
			blocks[block]++;
			result.cluster = MAX(result.cluster, blocks[block]);
		}
	}

	for (size_t channel = 0; channel < 3; channel++)
		result.bias = MAX(result.bias, ABS(signed_sums[channel]) / (double)count);
	result.mean /= (double)count;
	result.outliers *= 100 / (double)count;
	g_free(blocks);
	return result;
}

/*
 * Both renderers approximate the sRGB curve: in the target, when they make mipmaps and sample them,
 * and both ways when they blend.
 */
static int srgb_conversions(const struct scene *scene)
{
	bool blends = false;

	for (uint32_t i = 0; i < scene->materials.count; i++)
		blends |= scene->materials.items[i].alpha == SCENE_ALPHA_BLEND;
	return 1 + 2 * (scene->textures.count > 0) + 2 * blends;
}

bool difference_judge(const struct pictures *pictures, const struct scene *scene)
{
	struct difference found = measure(pictures, scene->shadow_radius ? SHADOW_TEXEL_STEPS :
									   OUTLIER_STEPS);
	int conversions = srgb_conversions(scene);
	bool small = found.mean <= MAX_MEAN * conversions && found.bias <= MAX_BIAS * conversions &&
		     found.outliers <= MAX_OUTLIERS && found.cluster <= MAX_CLUSTER;

	printf("%s: mean %.3f, bias %.3f, outliers %.4f%%, cluster %u",
	       small ? "same" : "different", found.mean, found.bias, found.outliers, found.cluster);
	return small;
}

void difference_save(const struct pictures *pictures, const char *path)
{
	size_t size = (size_t)pictures->width * pictures->height * 3;
	g_autofree uint8_t *sheet = g_malloc(3 * size);

	for (size_t i = 0; i < size; i++) {
		int ours = pictures->vtile[i / 3 * 4 + i % 3];
		int theirs = pictures->llvmpipe[i / 3 * 4 + i % 3];

		sheet[i] = ours;
		sheet[size + i] = theirs;
		sheet[2 * size + i] = MIN(GAIN * abs(ours - theirs), UINT8_MAX);
	}
	if (!stbi_write_png(path, (int)pictures->width, 3 * (int)pictures->height, 3, sheet, 0))
		err(1, "%s", path);
}
