// SPDX-License-Identifier: MIT
/* Checks a texture packet and works out what compiled code needs from it. */

#include "gpu/texture/texture.h"

#include <math.h>

#include "gpu/memory.h"
#include "gpu/raster/tile.h"
#include "gpu/util.h"

static const char *check_sampler(const struct vtile_sampler *sampler, uint32_t format)
{
	if (sampler->min_filter >= VTILE_FILTER_COUNT ||
	    sampler->mag_filter >= VTILE_FILTER_COUNT || sampler->mip_filter >= VTILE_MIP_COUNT)
		return "unknown texture filter";
	for (unsigned int axis = 0; axis < ARRAY_SIZE(sampler->wrap); axis++)
		if (sampler->wrap[axis] >= VTILE_WRAP_COUNT)
			return "unknown wrap mode";
	if (sampler->flags & ~(VTILE_SAMPLER_COMPARE | VTILE_SAMPLER_SEAMLESS_CUBE))
		return "unknown sampler flags";
	if (sampler->compare >= VTILE_COMPARE_COUNT)
		return "unknown texture comparison";
	if ((sampler->flags & VTILE_SAMPLER_COMPARE) && vt_format_is_integer(format))
		return "an integer texture cannot be compared";
	if (isnan(sampler->lod_bias) || isnan(sampler->min_lod) || isnan(sampler->max_lod))
		return "a level of detail is not a number";
	return NULL;
}

static const char *check_buffer_shape(const struct vtile_packet_texture *packet)
{
	if (packet->height != 1 || packet->depth != 1 || packet->levels != 1 ||
	    packet->layout != VTILE_LAYOUT_LINEAR)
		return "a buffer texture must be one linear row";
	if (packet->width > VT_MAX_BUFFER_TEXELS)
		return "the buffer texture is too wide";
	return NULL;
}

static const char *check_shape(const struct vtile_packet_texture *packet)
{
	uint32_t longest = MAX(packet->width, packet->height);

	if (!packet->width || !packet->height || !packet->depth)
		return "the texture is empty";
	if (packet->type == VTILE_TEXTURE_BUFFER)
		return check_buffer_shape(packet);
	if (longest > VTILE_MAX_SIZE || packet->depth > VTILE_MAX_LAYERS)
		return "the texture is too large";
	if (packet->type == VTILE_TEXTURE_2D && packet->depth != 1)
		return "a 2D texture must have a depth of 1";
	if (packet->type == VTILE_TEXTURE_CUBE &&
	    (packet->width != packet->height || packet->depth != 6))
		return "a cube must have six square faces";

	if (packet->type == VTILE_TEXTURE_3D)
		longest = MAX(longest, packet->depth);
	if (!packet->levels || packet->levels > VTILE_MAX_LEVELS ||
	    !(longest >> (packet->levels - 1)))
		return "the number of levels does not fit the texture's size";
	return NULL;
}

static const char *check_state(const struct vtile_packet_texture *packet,
			       const struct vtile_format_info *format)
{
	if (!format->bytes || (format->flags & VTILE_FORMAT_VERTEX_ONLY))
		return "the format cannot be sampled";
	if (packet->type >= VTILE_TEXTURE_TYPE_COUNT)
		return "unknown texture type";
	if (packet->layout >= VTILE_LAYOUT_COUNT)
		return "unknown texture layout";
	for (unsigned int channel = 0; channel < ARRAY_SIZE(packet->swizzle); channel++)
		if (packet->swizzle[channel] >= VTILE_SWIZZLE_COUNT)
			return "unknown swizzle";
	return check_sampler(&packet->sampler, packet->format) ?: check_shape(packet);
}

/* Finds the end of the level that reaches furthest. */
static const char *measure_levels(const struct vtile_packet_texture *packet, uint32_t bytes,
				  uint64_t *size)
{
	uint32_t row_height = packet->layout == VTILE_LAYOUT_TILED ? 4 : 1;

	*size = 0;
	for (unsigned int n = 0; n < packet->levels; n++) {
		const struct vtile_texture_level *level = &packet->level[n];
		uint32_t width = MAX(packet->width >> n, 1);
		uint32_t height = MAX(packet->height >> n, 1);
		uint32_t depth = MAX(packet->depth >> (packet->type == VTILE_TEXTURE_3D ? n : 0),
				     1);
		uint64_t end = level->offset + (uint64_t)(depth - 1) * level->layer_stride +
			       vtile_surface_size(packet->layout, level->stride, bytes, width,
						  height);

		if ((packet->address | level->offset | level->stride | level->layer_stride) &
		    (bytes - 1))
			return "the texture is not aligned to its format's size";
		if (height > row_height &&
		    level->stride < vtile_min_stride(packet->layout, bytes, width))
			return "a level's stride is less than its width";
		*size = MAX(*size, end);
	}
	if (packet->address + *size > VT_WINDOW_SIZE)
		return "the texture runs past the end of the address space";
	return NULL;
}

static int32_t fixed_lod(float lod, float low, float high)
{
	return (int32_t)rintf(CLAMP(lod, low, high) * VT_FRACTION_ONE);
}

static void set_lod_range(struct vt_texture *texture)
{
	const struct vtile_sampler *sampler = &texture->packet.sampler;
	float last = (float)(texture->packet.levels - 1);

	texture->lod_bias = fixed_lod(sampler->lod_bias, -VT_MAX_LOD_BIAS, VT_MAX_LOD_BIAS);
	texture->max_lod = fixed_lod(sampler->max_lod, 0, last);
	texture->min_lod = fixed_lod(MIN(sampler->min_lod, sampler->max_lod), 0, last);
}

/* Drops each choice that the level of detail cannot make, so that it is often not needed. */
static void set_filters(struct vt_texture *texture)
{
	const struct vtile_sampler *sampler = &texture->packet.sampler;
	struct vt_texture_key *key = &texture->key;

	key->mip_filter = texture->max_lod ? sampler->mip_filter : VTILE_MIP_NONE;
	if (vt_format_is_integer(key->format)) {
		key->mip_filter = MIN(key->mip_filter, VTILE_MIP_NEAREST);
		return;
	}

	key->min_filter = sampler->min_filter;
	key->mag_filter = sampler->mag_filter;
	if (sampler->max_lod <= 0)
		key->min_filter = key->mag_filter;
	else if (sampler->min_lod > 0)
		key->mag_filter = key->min_filter;
}

static void set_wraps(struct vt_texture_key *key, const struct vtile_packet_texture *packet)
{
	const uint32_t size[] = { packet->width, packet->height, packet->depth };

	if (key->type == VTILE_TEXTURE_CUBE &&
	    (packet->sampler.flags & VTILE_SAMPLER_SEAMLESS_CUBE)) {
		key->wrap[0] = VTILE_WRAP_CLAMP_TO_EDGE;
		key->wrap[1] = VTILE_WRAP_CLAMP_TO_EDGE;
		if (key->min_filter == VTILE_FILTER_LINEAR ||
		    key->mag_filter == VTILE_FILTER_LINEAR)
			key->flags |= VTILE_SAMPLER_SEAMLESS_CUBE;
		return;
	}

	for (unsigned int axis = 0; axis < vt_texture_axes(key); axis++) {
		key->wrap[axis] = packet->sampler.wrap[axis];
		if (key->wrap[axis] == VTILE_WRAP_REPEAT && powerof2(size[axis]))
			key->traits |= VT_TRAIT_MASKED(axis);
	}
}

/* The border stands for a texel, so it keeps to the range of a normalised format. */
static void set_border(struct vt_texture *texture, const struct vtile_format_info *format)
{
	bool is_signed = format->number == VTILE_NUMBER_SNORM;
	bool normalized = is_signed || format->number == VTILE_NUMBER_UNORM ||
			  format->number == VTILE_NUMBER_SRGB;
	union vtile_color *border = &texture->border;

	*border = texture->packet.sampler.border;
	for (unsigned int channel = 0; normalized && channel < ARRAY_SIZE(border->f); channel++)
		border->f[channel] = CLAMP(border->f[channel], is_signed ? -1.0f : 0.0f, 1.0f);
}

static void set_sampler(struct vt_texture *texture, const struct vtile_format_info *format)
{
	const struct vtile_sampler *sampler = &texture->packet.sampler;

	if (sampler->flags & VTILE_SAMPLER_COMPARE) {
		texture->key.flags = VTILE_SAMPLER_COMPARE;
		texture->key.compare = sampler->compare;
	}
	set_lod_range(texture);
	set_filters(texture);
	set_wraps(&texture->key, &texture->packet);
	set_border(texture, format);
}

const char *vt_texture_init(struct vt_texture *texture, const struct vtile_packet_texture *packet)
{
	const struct vtile_format_info *format = vtile_format_info(packet->format);
	struct vt_texture_key *key = &texture->key;
	const char *error;
	uint64_t size;

	if (packet->format == VTILE_FORMAT_NONE) {
		*texture = (struct vt_texture){};
		return NULL;
	}

	error = check_state(packet, format) ?: measure_levels(packet, format->bytes, &size);
	if (error)
		return error;

	*texture = (struct vt_texture){ .packet = *packet, .size = size };
	key->format = (uint8_t)packet->format;
	key->type = packet->type;
	key->layout = packet->layout;
	for (unsigned int channel = 0; channel < ARRAY_SIZE(key->swizzle); channel++)
		key->swizzle[channel] = packet->swizzle[channel] ?: VTILE_SWIZZLE_R + channel;
	if (key->type != VTILE_TEXTURE_BUFFER)
		set_sampler(texture, format);
	return NULL;
}
