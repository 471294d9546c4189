// SPDX-License-Identifier: MIT

#include "generate.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "gpu/util.h"

void generate_seed(unsigned int seed)
{
	srandom(seed + 1);
}

uint32_t generate_below(uint32_t limit)
{
	return (uint32_t)random() % limit;
}

static bool one_in(uint32_t n)
{
	return !generate_below(n);
}

static float between(float low, float high)
{
	return low + (high - low) * (float)random() / (float)RAND_MAX;
}

static float quarters(int low, int high)
{
	return (float)low + (float)generate_below(4 * (high - low) + 1) / 4;
}

static uint32_t extent(uint32_t bits)
{
	return one_in(2) ? 1u << generate_below(bits + 1) : 1 + generate_below(1u << bits);
}

static void generate_shape(struct vtile_packet_texture *packet)
{
	uint32_t longest;

	packet->width = packet->height = packet->depth = packet->levels = 1;
	if (packet->type == VTILE_TEXTURE_BUFFER) {
		packet->width = extent(16);
		return;
	}

	packet->layout = generate_below(VTILE_LAYOUT_COUNT);
	packet->width = extent(6);
	packet->height = extent(6);
	if (packet->type == VTILE_TEXTURE_CUBE) {
		packet->height = packet->width;
		packet->depth = 6;
	} else if (packet->type != VTILE_TEXTURE_2D) {
		packet->depth = extent(4);
	}

	longest = MAX(packet->width, packet->height);
	if (packet->type == VTILE_TEXTURE_3D)
		longest = MAX(longest, packet->depth);
	packet->levels = 1 + ilogb(longest);
	if (one_in(4))
		packet->levels = 1 + generate_below(packet->levels);
}

static void generate_sampler(struct vtile_sampler *sampler, const struct vtile_format_info *format)
{
	bool integer = format->number == VTILE_NUMBER_UINT || format->number == VTILE_NUMBER_SINT;

	sampler->min_filter = one_in(3) ? VTILE_FILTER_NEAREST : VTILE_FILTER_LINEAR;
	sampler->mag_filter = one_in(3) ? VTILE_FILTER_NEAREST : VTILE_FILTER_LINEAR;
	sampler->mip_filter = one_in(3) ? VTILE_MIP_LINEAR : generate_below(VTILE_MIP_COUNT);
	for (int axis = 0; axis < 3; axis++)
		sampler->wrap[axis] = one_in(4) ? VTILE_WRAP_REPEAT :
						  generate_below(VTILE_WRAP_COUNT);
	sampler->flags = (one_in(3) ? 0 : VTILE_SAMPLER_SEAMLESS_CUBE) |
			 (!integer && one_in(6) ? VTILE_SAMPLER_COMPARE : 0);
	sampler->compare = generate_below(VTILE_COMPARE_COUNT);
	sampler->lod_bias = one_in(2) ? 0 : quarters(-2, 2);
	sampler->min_lod = one_in(4) ? quarters(-1, 2) : -1000;
	sampler->max_lod = one_in(4) ? quarters(-1, 4) : INFINITY;
	for (int channel = 0; channel < 4; channel++)
		sampler->border.f[channel] = between(-1.5f, 1.5f);
}

void generate_state(struct reference *state, enum vtile_texture_type type, enum vtile_format format)
{
	static const enum vtile_op ops[] = {
		VTILE_OP_SAMPLE,       VTILE_OP_SAMPLE,	     VTILE_OP_SAMPLE,
		VTILE_OP_SAMPLE,       VTILE_OP_SAMPLE_BIAS, VTILE_OP_SAMPLE_BIAS,
		VTILE_OP_SAMPLE_LOD,   VTILE_OP_SAMPLE_LOD,  VTILE_OP_SAMPLE_GRAD,
		VTILE_OP_SAMPLE_GRAD,  VTILE_OP_FETCH,	     VTILE_OP_FETCH,
		VTILE_OP_TEXTURE_SIZE,
	};
	struct vtile_packet_texture *packet = &state->packet;

	*state = (struct reference){
		.packet = { .type = type, .format = format },
		.op = ops[generate_below(ARRAY_SIZE(ops))],
	};
	if (type == VTILE_TEXTURE_BUFFER && !one_in(4))
		state->op = VTILE_OP_FETCH;

	generate_shape(packet);
	generate_sampler(&packet->sampler, vtile_format_info(format));
	if (one_in(4))
		for (int channel = 0; channel < 4; channel++)
			packet->swizzle[channel] = generate_below(VTILE_SWIZZLE_COUNT);
	if (one_in(3) && state->op != VTILE_OP_TEXTURE_SIZE)
		for (int axis = 0; axis < 3; axis++)
			state->offset[axis] = (int)generate_below(16) - 8;
}

void generate_placement(struct vtile_packet_texture *packet)
{
	uint32_t bytes = vtile_format_info(packet->format)->bytes;
	uint32_t end = 0;

	for (int n = 0; n < packet->levels; n++) {
		struct vtile_texture_level *level = &packet->level[n];
		uint32_t width = level_extent(packet, n, 0), height = level_extent(packet, n, 1);

		level->offset = end + bytes * generate_below(3);
		level->stride = vtile_min_stride(packet->layout, bytes, width) +
				bytes * generate_below(3);
		level->layer_stride = vtile_surface_size(packet->layout, level->stride, bytes,
							 width, height) +
				      bytes * generate_below(3);
		end = level->offset + level->layer_stride * level_extent(packet, n, 2);
	}
}

/* Keeps a float's exponent among the four that end just below FLOAT_TEXEL_LIMIT. */
static void tame_float(uint8_t *texel, int exponent_end, int exponent_bits)
{
	for (int bit = exponent_end - exponent_bits + 2; bit < exponent_end; bit++) {
		texel[bit / 8] &= ~(1 << bit % 8);
		texel[bit / 8] |= (bit < exponent_end - 1) << bit % 8;
	}
}

void generate_texels(enum vtile_format format, uint8_t *data, size_t size)
{
	const struct vtile_format_info *info = vtile_format_info(format);

	for (size_t n = 0; n < size; n++)
		data[n] = (uint8_t)random();

	for (uint8_t *texel = data; texel < data + size; texel += info->bytes) {
		if (info->number == VTILE_NUMBER_SHARED_EXP)
			tame_float(texel, 32, 5);
		if (info->number != VTILE_NUMBER_FLOAT)
			continue;
		for (int channel = 0, end = 0; channel < 4 && info->bits[channel]; channel++) {
			int width = info->bits[channel];

			end += width;
			tame_float(texel, end - (width >= 16), width == 32 ? 8 : 5);
		}
	}
}

static void generate_fetch(const struct vtile_packet_texture *packet, struct lane_input *lane)
{
	lane->lod.u = one_in(2) ? 0 : generate_below(packet->levels + 2) - 1;
	for (int axis = 0; axis < 3; axis++) {
		int size = level_extent(packet, (int)(lane->lod.u % 16), axis);

		lane->coords.u[axis] = one_in(4) ? generate_below(size + 18) - 9 :
						   generate_below(size);
	}
}

/* Most quads lie within the image, so that steps in which no lane wraps are common too. */
static void generate_sample(const struct vtile_packet_texture *packet, struct lane_input quad[4])
{
	bool far = one_in(4) || packet->type == VTILE_TEXTURE_CUBE;
	float step = exp2f(between(-3, 5)) / (float)MAX(packet->width, packet->height);

	for (int axis = 0; axis < 3; axis++) {
		float origin = far ? between(-3, 3) : between(0, 1);
		float dx = between(-step, step), dy = between(-step, step);

		if (axis == 2 && packet->type == VTILE_TEXTURE_2D_ARRAY)
			origin *= (float)packet->depth;
		for (int lane = 0; lane < 4; lane++) {
			quad[lane].coords.f[axis] = origin + (lane & 1 ? dx : 0) +
						    (lane & 2 ? dy : 0);
			quad[lane].gradients[axis] = between(-step, step);
			quad[lane].gradients[3 + axis] = between(-step, step);
		}
	}
	for (int lane = 0; lane < 4; lane++) {
		quad[lane].coords.f[3] = between(-0.25f, 1.25f);
		quad[lane].lod.f = one_in(4) ? quarters(-2, 4) : between(-2, 4);
	}
}

void generate_quad(const struct reference *state, struct lane_input quad[4])
{
	bool divergent = one_in(4);

	memset(quad, 0, 4 * sizeof(*quad));
	if (state->op == VTILE_OP_FETCH || state->op == VTILE_OP_TEXTURE_SIZE)
		for (int lane = 0; lane < 4; lane++)
			generate_fetch(&state->packet, &quad[lane]);
	else
		generate_sample(&state->packet, quad);

	for (int lane = 0; lane < 4; lane++)
		quad[lane].active = !divergent || one_in(2);
}

static void maybe_extreme(void *operand)
{
	static const uint32_t extremes[] = {
		0x00000000, 0x80000000, 0x3f800000, 0xbf800000, 0x3f7fffff, 0x00000001, 0xb0000000,
		0x7f800000, 0xff800000, 0x7fc00000, 0xffc00000, 0x7fffffff, 0xffffffff, 0x7f7fffff,
		0xff7fffff, 0x4f000000, 0xcf000000, 0x4affffff, 0x4b000000,
	};
	uint32_t bits = one_in(4) ? (uint32_t)random() << 1 :
				    extremes[generate_below(ARRAY_SIZE(extremes))];

	if (one_in(2))
		memcpy(operand, &bits, sizeof(bits));
}

void generate_extremes(struct lane_input quad[4])
{
	for (int lane = 0; lane < 4; lane++) {
		for (int n = 0; n < 4; n++)
			maybe_extreme(&quad[lane].coords.f[n]);
		maybe_extreme(&quad[lane].gradients[generate_below(6)]);
		maybe_extreme(&quad[lane].lod);
	}
}
