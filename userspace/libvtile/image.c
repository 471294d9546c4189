// SPDX-License-Identifier: MIT
#include <errno.h>
#include <sys/param.h>

#include "internal.h"

/* Rows start on a boundary that no cache line straddles. */
#define ROW_ALIGNMENT 256

static int check_image(const struct vtile_image *image)
{
	const struct vtile_format_info *format = vtile_format_info(image->format);

	if (image->width - 1 >= VTILE_MAX_SIZE || image->height - 1 >= VTILE_MAX_SIZE)
		return vtile_fail(EINVAL, "an image has 1 to %u pixels each way, not %ux%u",
				  VTILE_MAX_SIZE, image->width, image->height);
	if (!format->bytes || format->flags & VTILE_FORMAT_VERTEX_ONLY)
		return vtile_fail(EINVAL, "an image cannot have format %s", format->name);
	if (image->layout >= VTILE_LAYOUT_COUNT)
		return vtile_fail(EINVAL, "there is no layout %u", image->layout);
	if (image->samples > 1 && image->samples != VTILE_MAX_SAMPLES)
		return vtile_fail(EINVAL, "an image has 1 or %u samples, not %u", VTILE_MAX_SAMPLES,
				  image->samples);
	return 0;
}

int vtile_image_create(struct vtile_device *device, struct vtile_image *image)
{
	uint32_t bytes, full_chain;
	uint64_t size = 0;
	int ret = check_image(image);

	if (ret)
		return ret;
	full_chain = 32 - __builtin_clz(image->width | image->height);
	image->levels = MIN(MAX(image->levels, 1), full_chain);
	image->samples = MAX(image->samples, 1);
	bytes = vtile_format_info(image->format)->bytes * image->samples;

	for (unsigned int i = 0; i < image->levels; i++) {
		uint32_t width = vtile_level_size(image->width, i);
		uint32_t height = vtile_level_size(image->height, i);
		uint32_t stride = roundup(vtile_min_stride(image->layout, bytes, width),
					  ROW_ALIGNMENT);
		uint64_t span = vtile_surface_size(image->layout, stride, bytes, width, height);

		span = roundup(span, ROW_ALIGNMENT);
		image->level[i] = (struct vtile_texture_level){ size, stride, span };
		size += span;
	}
	if (size > device->va_end - device->va_start)
		return vtile_fail(EINVAL,
				  "a %ux%u image of %u bytes a pixel does not fit the GPU's 4 GiB",
				  image->width, image->height, bytes);
	image->bo = vtile_bo_create(device, size, NULL);
	return image->bo ? 0 : -errno;
}

struct vtile_surface vtile_image_surface(const struct vtile_image *image, unsigned int level)
{
	return (struct vtile_surface){
		.address = image->bo->address + image->level[level].offset,
		.stride = image->level[level].stride,
		.format = image->format,
		.layout = image->layout,
	};
}

struct vtile_packet_texture vtile_image_texture(const struct vtile_image *image)
{
	struct vtile_packet_texture texture = {
		.stage = VTILE_STAGE_FRAGMENT,
		.type = VTILE_TEXTURE_2D,
		.layout = image->layout,
		.format = image->format,
		.levels = image->levels,
		.address = image->bo->address,
		.width = image->width,
		.height = image->height,
		.depth = 1,
		.sampler = {
			.min_filter = VTILE_FILTER_LINEAR,
			.mag_filter = VTILE_FILTER_LINEAR,
			.mip_filter = VTILE_MIP_LINEAR,
			.max_lod = VTILE_MAX_LEVELS,
		},
	};

	memcpy(texture.level, image->level, sizeof(texture.level));
	return texture;
}
