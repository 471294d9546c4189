// SPDX-License-Identifier: MIT

#include "reference.h"

#include <assert.h>
#include <math.h>
#include <string.h>

#include "gpu/util.h"

/* What Documentation/textures.rst allows, with a little room for float operands. */
#define TEXEL_MARGIN 0.0025
#define LOD_MARGIN 0.008
#define MAX_BIAS 32

/* Each cube face's directions of s and t, and its normal. */
static const int face_axes[6][3][3] = {
	{ { 0, 0, -1 }, { 0, -1, 0 }, { 1, 0, 0 } }, { { 0, 0, 1 }, { 0, -1, 0 }, { -1, 0, 0 } },
	{ { 1, 0, 0 }, { 0, 0, 1 }, { 0, 1, 0 } },   { { 1, 0, 0 }, { 0, 0, -1 }, { 0, -1, 0 } },
	{ { 1, 0, 0 }, { 0, -1, 0 }, { 0, 0, 1 } },  { { -1, 0, 0 }, { 0, -1, 0 }, { 0, 0, -1 } },
};

struct lookup {
	const struct reference *reference;
	const struct vtile_packet_texture *packet;
	const struct vtile_format_info *format;
	double coords[3], compare;
	int layer;
	struct expectation out;
};

void texel_set_add(struct texel_set *set, uint64_t id)
{
	unsigned int at = 0;

	while (at < set->count && set->ids[at] < id)
		at++;
	if (at < set->count && set->ids[at] == id)
		return;
	assert(set->count < MAX_READS);
	memmove(&set->ids[at + 1], &set->ids[at], (set->count++ - at) * sizeof(id));
	set->ids[at] = id;
}

static int scaled_axes(const struct vtile_packet_texture *packet)
{
	return packet->type == VTILE_TEXTURE_3D ? 3 : 2;
}

int level_extent(const struct vtile_packet_texture *packet, int level, int axis)
{
	const uint32_t size[] = { packet->width, packet->height, packet->depth };

	return (int)(axis < scaled_axes(packet) ? MAX(size[axis] >> level, 1) : size[axis]);
}

static bool is_integer(const struct vtile_format_info *format)
{
	return format->number == VTILE_NUMBER_UINT || format->number == VTILE_NUMBER_SINT;
}

static uint32_t read_bits(const uint8_t *texel, int first, int count)
{
	uint32_t value = 0;

	for (int n = 0; n < count; n++)
		value |= (uint32_t)(texel[(first + n) / 8] >> (first + n) % 8 & 1) << n;
	return value;
}

static double decode_float(uint32_t bits, int width)
{
	int exponent_bits = width == 32 ? 8 : 5;
	int mantissa_bits = width == 32 ? 23 : CLAMP(width - exponent_bits, 5, 10);
	int exponent = (int)(bits >> mantissa_bits) & ((1 << exponent_bits) - 1);
	double mantissa = ldexp(bits & ((1u << mantissa_bits) - 1), -mantissa_bits);
	double value = ldexp(mantissa + !!exponent, MAX(exponent, 1) - (width == 32 ? 127 : 15));

	return width >= 16 && bits >> (width - 1) ? -value : value;
}

static double decode(const struct vtile_format_info *format, const uint8_t *texel, int channel,
		     int first)
{
	int width = format->bits[channel];
	uint32_t bits = read_bits(texel, first, width);
	double with_sign = bits - (bits >= ldexp(1, width - 1) ? ldexp(1, width) : 0);
	double unorm = bits / (ldexp(1, width) - 1);

	switch (format->number) {
	case VTILE_NUMBER_SNORM:
		return fmax(with_sign / (ldexp(1, width - 1) - 1), -1);
	case VTILE_NUMBER_UINT:
		return bits;
	case VTILE_NUMBER_SINT:
		return with_sign;
	case VTILE_NUMBER_FLOAT:
		return decode_float(bits, width);
	case VTILE_NUMBER_SHARED_EXP:
		return ldexp(bits, (int)read_bits(texel, 27, 5) - 24);
	case VTILE_NUMBER_SRGB:
		if (channel < 3)
			return unorm <= 0.04045 ? unorm / 12.92 : pow((unorm + 0.055) / 1.055, 2.4);
		return unorm;
	default:
		return unorm;
	}
}

static void read_texel(struct lookup *lookup, int level, const int at[3], double rgba[4])
{
	const struct vtile_texture_level *place = &lookup->packet->level[level];
	const struct vtile_format_info *format = lookup->format;
	const uint8_t *texel = lookup->reference->data + place->offset +
			       (size_t)at[2] * place->layer_stride +
			       vtile_pixel_offset(lookup->packet->layout, place->stride,
						  format->bytes, at[0], at[1]);

	for (int channel = 0, first = 0; channel < 4; first += format->bits[channel++]) {
		int to = (format->flags & VTILE_FORMAT_BGR) && channel < 3 ? 2 - channel : channel;

		rgba[to] = format->bits[channel] ? decode(format, texel, channel, first) : to == 3;
	}
	texel_set_add(&lookup->out.reads, texel_id(level, at[2], at[0] % VTILE_MAX_SIZE,
						   at[1] + at[0] / VTILE_MAX_SIZE));
}

static void read_border(const struct lookup *lookup, double rgba[4])
{
	const union vtile_color *border = &lookup->packet->sampler.border;
	enum vtile_number number = lookup->format->number;

	for (int channel = 0; channel < 4; channel++) {
		double value = border->f[channel];

		if (number == VTILE_NUMBER_UINT)
			value = border->u[channel];
		else if (number == VTILE_NUMBER_SINT)
			value = (int32_t)border->u[channel];
		else if (number != VTILE_NUMBER_FLOAT && number != VTILE_NUMBER_SHARED_EXP)
			value = fmin(fmax(value, number == VTILE_NUMBER_SNORM ? -1 : 0), 1);
		rgba[channel] = lookup->format->bits[channel] ? value : channel == 3;
	}
}

static void compare(struct lookup *lookup, double rgba[4])
{
	double value = lookup->compare;
	int outcome;

	if (lookup->format->number == VTILE_NUMBER_UNORM)
		value = fmin(fmax(value, 0), 1);
	if (value != rgba[0] && fabs(value - rgba[0]) < 1e-4)
		lookup->out.value_unsure = true;

	/* Each comparison is the union of some of these three. */
	outcome = value == rgba[0] ? VTILE_COMPARE_EQUAL : VTILE_COMPARE_GREATER;
	if (value < rgba[0])
		outcome = VTILE_COMPARE_LESS;
	rgba[0] = !!(lookup->packet->sampler.compare & outcome);
	rgba[1] = rgba[2] = 0;
	rgba[3] = 1;
}

static double dot(const int axis[3], const double v[3])
{
	return axis[0] * v[0] + axis[1] * v[1] + axis[2] * v[2];
}

static int cube_face(const double direction[3], double st[2])
{
	int face = 5;

	for (int n = 4; n >= 0; n--)
		if (dot(face_axes[n][2], direction) > dot(face_axes[face][2], direction))
			face = n;
	for (int axis = 0; axis < 2; axis++)
		st[axis] = (dot(face_axes[face][axis], direction) /
				    dot(face_axes[face][2], direction) +
			    1) /
			   2;
	return face;
}

/* Finds the texel that is seen in the direction of one that lies just off its face. */
static void fold_over_edge(int size, int at[3])
{
	const int(*axes)[3] = face_axes[at[2]];
	double direction[3], st[2];

	if (at[0] < 0 || at[0] >= size)
		at[1] = CLAMP(at[1], 0, size - 1);
	for (int n = 0; n < 3; n++)
		direction[n] = axes[0][n] * (2 * at[0] + 1 - size) +
			       axes[1][n] * (2 * at[1] + 1 - size) + axes[2][n] * size;
	at[2] = cube_face(direction, st);
	at[0] = (int)(st[0] * size);
	at[1] = (int)(st[1] * size);
}

static int mirror(int a)
{
	return a >= 0 ? a : -(1 + a);
}

static int wrap(enum vtile_wrap mode, int texel, int size)
{
	switch (mode) {
	case VTILE_WRAP_REPEAT:
		return (texel % size + size) % size;
	case VTILE_WRAP_CLAMP_TO_EDGE:
		return CLAMP(texel, 0, size - 1);
	case VTILE_WRAP_MIRRORED_REPEAT:
		return size - 1 - mirror((texel % (2 * size) + 2 * size) % (2 * size) - size);
	case VTILE_WRAP_MIRROR_CLAMP_TO_EDGE:
		return MIN(mirror(texel), size - 1);
	default:
		return texel;
	}
}

static bool is_inside(const struct lookup *lookup, int level, const int at[3])
{
	for (int axis = 0; axis < 3; axis++)
		if (at[axis] < 0 || at[axis] >= level_extent(lookup->packet, level, axis))
			return false;
	return true;
}

static void add_texel(struct lookup *lookup, int level, int at[3], double weight)
{
	const struct vtile_packet_texture *packet = lookup->packet;
	double rgba[4];

	if (packet->type == VTILE_TEXTURE_CUBE &&
	    (packet->sampler.flags & VTILE_SAMPLER_SEAMLESS_CUBE))
		fold_over_edge(level_extent(packet, level, 0), at);
	for (int axis = 0; axis < scaled_axes(packet); axis++)
		at[axis] = wrap(packet->sampler.wrap[axis], at[axis],
				level_extent(packet, level, axis));

	if (is_inside(lookup, level, at))
		read_texel(lookup, level, at, rgba);
	else
		read_border(lookup, rgba);
	if (packet->sampler.flags & VTILE_SAMPLER_COMPARE)
		compare(lookup, rgba);
	for (int channel = 0; channel < 4; channel++)
		lookup->out.rgba[channel] += weight * rgba[channel];
}

static void add_level(struct lookup *lookup, int level, enum vtile_filter filter, double weight)
{
	const struct vtile_packet_texture *packet = lookup->packet;
	bool linear = filter == VTILE_FILTER_LINEAR && !is_integer(lookup->format);
	int axes = scaled_axes(packet);
	int first[3] = { 0, 0, lookup->layer };
	double fraction[3] = {};

	for (int axis = 0; axis < axes; axis++) {
		double u = lookup->coords[axis] * level_extent(packet, level, axis) -
			   (linear ? 0.5 : 0);

		if (packet->type != VTILE_TEXTURE_CUBE)
			u += lookup->reference->offset[axis];
		if (fabs(u - round(u)) < TEXEL_MARGIN) {
			lookup->out.reads_unsure = true;
			lookup->out.value_unsure |= !linear;
		}
		first[axis] = (int)floor(u);
		fraction[axis] = linear ? u - floor(u) : 0;
	}

	lookup->out.blended_axes = linear ? axes : 0;
	for (int corner = 0; corner < 1 << lookup->out.blended_axes; corner++) {
		double share = weight;
		int at[3];

		for (int axis = 0; axis < 3; axis++) {
			at[axis] = first[axis] + (corner >> axis & 1);
			share *= corner >> axis & 1 ? fraction[axis] : 1 - fraction[axis];
		}
		add_texel(lookup, level, at, share);
	}
}

/* A cube's gradients are found by moving the direction a little. */
static double step_length(const struct vtile_packet_texture *packet, const float coords[3],
			  const double step[3])
{
	const double nudge = 1e-9;
	double from[3], to[3], st_from[2], st_to[2], sum = 0;

	if (packet->type != VTILE_TEXTURE_CUBE) {
		for (int axis = 0; axis < scaled_axes(packet); axis++)
			sum += pow(step[axis] * level_extent(packet, 0, axis), 2);
		return sqrt(sum);
	}

	for (int axis = 0; axis < 3; axis++) {
		from[axis] = coords[axis];
		to[axis] = from[axis] + nudge * step[axis];
	}
	cube_face(from, st_from);
	cube_face(to, st_to);
	return hypot(st_to[0] - st_from[0], st_to[1] - st_from[1]) / nudge * packet->width;
}

static double unclamped_lod(const struct reference *reference, const struct lane_input quad[4],
			    unsigned int lane)
{
	bool given = reference->op == VTILE_OP_SAMPLE_GRAD;
	double bias = reference->packet.sampler.lod_bias, longest = 0;

	if (reference->op == VTILE_OP_SAMPLE_LOD)
		return quad[lane].lod.f + bias;
	if (reference->op == VTILE_OP_SAMPLE_BIAS)
		bias += quad[lane].lod.f;

	for (int n = 0; n < 2; n++) {
		double step[3];

		for (int axis = 0; axis < 3; axis++)
			step[axis] = given ? quad[lane].gradients[3 * n + axis] :
					     (double)quad[1 + n].coords.f[axis] -
						     quad[0].coords.f[axis];
		longest = fmax(longest, step_length(&reference->packet,
						    quad[given ? lane : 0].coords.f, step));
	}
	return log2(longest) + CLAMP(bias, -MAX_BIAS, MAX_BIAS);
}

struct levels {
	enum vtile_filter filter;
	double level; /* with a fraction if it is between two */
};

static struct levels choose_levels(const struct lookup *lookup, double lod)
{
	const struct vtile_sampler *sampler = &lookup->packet->sampler;

	lod = fmin(fmax(lod, sampler->min_lod), sampler->max_lod);
	if (lod <= 0)
		return (struct levels){ sampler->mag_filter, 0 };

	if (sampler->mip_filter == VTILE_MIP_NONE)
		lod = 0;
	else if (sampler->mip_filter == VTILE_MIP_NEAREST || is_integer(lookup->format))
		lod = ceil(lod + 0.5) - 1;
	return (struct levels){ sampler->min_filter, fmin(lod, lookup->packet->levels - 1) };
}

static void sample(struct lookup *lookup, const struct lane_input quad[4], unsigned int lane)
{
	const struct vtile_packet_texture *packet = lookup->packet;
	const float *coords = quad[lane].coords.f;
	double direction[3] = { coords[0], coords[1], coords[2] };
	double lod = unclamped_lod(lookup->reference, quad, lane);
	struct levels low = choose_levels(lookup, lod - LOD_MARGIN);
	struct levels high = choose_levels(lookup, lod + LOD_MARGIN);
	struct levels chosen = choose_levels(lookup, lod);
	double fraction = chosen.level - floor(chosen.level);

	memcpy(lookup->coords, direction, sizeof(direction));
	lookup->compare = coords[3];
	if (packet->type == VTILE_TEXTURE_CUBE)
		lookup->layer = cube_face(direction, lookup->coords);
	else if (packet->type == VTILE_TEXTURE_2D_ARRAY)
		lookup->layer = (int)CLAMP(rint(direction[2]), 0, packet->depth - 1);

	lookup->out.value_unsure = low.filter != high.filter || high.level - low.level >= 1;
	lookup->out.reads_unsure = low.filter != high.filter ||
				   floor(low.level) != floor(high.level) ||
				   ceil(low.level) != ceil(high.level);
	lookup->out.blended_levels = low.level != high.level || fraction;

	add_level(lookup, (int)chosen.level, chosen.filter, 1 - fraction);
	if (fraction)
		add_level(lookup, (int)chosen.level + 1, chosen.filter, fraction);
}

static bool fetch(struct lookup *lookup, const struct lane_input *input)
{
	const struct vtile_packet_texture *packet = lookup->packet;
	int at[3];

	for (int axis = 0; axis < 3; axis++)
		at[axis] =
			(int)(input->coords.u[axis] +
			      (axis < scaled_axes(packet) ? lookup->reference->offset[axis] : 0));
	if (packet->type == VTILE_TEXTURE_BUFFER)
		at[1] = 0;
	if (packet->type == VTILE_TEXTURE_BUFFER || packet->type == VTILE_TEXTURE_2D)
		at[2] = 0;

	if (input->lod.u >= packet->levels || !is_inside(lookup, (int)input->lod.u, at))
		return false;
	read_texel(lookup, (int)input->lod.u, at, lookup->out.rgba);
	return true;
}

static void swizzle(const uint8_t picks[4], double rgba[4])
{
	const double from[VTILE_SWIZZLE_COUNT] = {
		[VTILE_SWIZZLE_R] = rgba[0], [VTILE_SWIZZLE_G] = rgba[1],
		[VTILE_SWIZZLE_B] = rgba[2], [VTILE_SWIZZLE_A] = rgba[3],
		[VTILE_SWIZZLE_ONE] = 1,
	};

	for (int channel = 0; channel < 4; channel++)
		if (picks[channel] != VTILE_SWIZZLE_IDENTITY)
			rgba[channel] = from[picks[channel]];
}

struct expectation reference_run(const struct reference *reference, const struct lane_input quad[4],
				 unsigned int lane)
{
	const struct vtile_packet_texture *packet = &reference->packet;
	struct lookup lookup = {
		.reference = reference,
		.packet = packet,
		.format = vtile_format_info(packet->format),
	};

	if (reference->op == VTILE_OP_TEXTURE_SIZE) {
		for (int axis = 0; axis < 3 && quad[lane].lod.u < packet->levels; axis++)
			lookup.out.rgba[axis] = level_extent(packet, (int)quad[lane].lod.u, axis);
		lookup.out.rgba[3] = packet->levels;
	} else if (reference->op == VTILE_OP_FETCH) {
		if (fetch(&lookup, &quad[lane]))
			swizzle(packet->swizzle, lookup.out.rgba);
	} else if (packet->type != VTILE_TEXTURE_BUFFER) {
		sample(&lookup, quad, lane);
		swizzle(packet->swizzle, lookup.out.rgba);
	}
	return lookup.out;
}
