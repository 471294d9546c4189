/* SPDX-License-Identifier: MIT */
#ifndef TEXTURE_REFERENCE_H
#define TEXTURE_REFERENCE_H

/* Texturing as the OpenGL specification gives it, one lane at a time, in double precision. */

#include <vtile/isa.h>

/* Enough for a few instructions, though one reads at most two slices of two levels. */
#define MAX_READS 32

/* One lane's operands, in the order of the test shader's registers. */
struct lane_input {
	union vtile_color coords;
	float gradients[6];
	union {
		float f;
		uint32_t u;
	} lod;
	uint32_t active;
};

struct reference {
	struct vtile_packet_texture packet;
	const uint8_t *data;
	enum vtile_op op;
	int offset[3];
};

/* A sorted set of texels, each made by texel_id(). */
struct texel_set {
	uint64_t ids[MAX_READS];
	unsigned int count;
};

struct expectation {
	double rgba[4];
	unsigned int blended_axes; /* along which a linear filter ran */
	bool blended_levels;
	struct texel_set reads;

	/* The lane is so near to a step that the device's precision may put it on either side. */
	bool value_unsure, reads_unsure;
};

static inline uint64_t texel_id(uint64_t level, uint64_t layer, uint64_t x, uint64_t y)
{
	return level << 48 | layer << 32 | y << 16 | x;
}

void texel_set_add(struct texel_set *set, uint64_t id);

int level_extent(const struct vtile_packet_texture *packet, int level, int axis);

struct expectation reference_run(const struct reference *reference, const struct lane_input quad[4],
				 unsigned int lane);

#endif /* TEXTURE_REFERENCE_H */
