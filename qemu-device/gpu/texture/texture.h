/* SPDX-License-Identifier: MIT */
#ifndef VT_TEXTURE_TEXTURE_H
#define VT_TEXTURE_TEXTURE_H

#include <stdbool.h>
#include <stdint.h>

#include <vtile/packets.h>

/* Bits of sub-texel position, and of a level of detail's fraction. */
#define VT_FRACTION_BITS 8
#define VT_FRACTION_ONE (1 << VT_FRACTION_BITS)

#define VT_MAX_LOD_BIAS 32

/* The axis repeats, and its size is a power of two. */
#define VT_TRAIT_MASKED(axis) (1 << (axis))

/*
 * What compiled code is specialised for. All zero for an unbound texture. States that sample
 * alike share a key, so its filters and wrap modes may differ from the packet's.
 */
struct vt_texture_key {
	uint8_t format;
	uint8_t type;
	uint8_t layout;
	uint8_t flags;
	uint8_t min_filter, mag_filter, mip_filter, compare;
	uint8_t wrap[3];
	uint8_t traits;
	uint8_t swizzle[4];
};

/* A bound texture, as compiled code and the model read it. */
struct vt_texture {
	struct vtile_packet_texture packet; /* checked */
	struct vt_texture_key key;
	uint64_t size; /* bytes from packet.address that sampling may read */

	/* Levels of detail in fixed point. The limits lie within the levels that exist. */
	int32_t lod_bias, min_lod, max_lod;
	union vtile_color border; /* within the format's range */
};

/* How many coordinates are scaled by the size and wrapped. */
static inline unsigned int vt_texture_axes(const struct vt_texture_key *key)
{
	return key->type == VTILE_TEXTURE_3D ? 3 : 2;
}

static inline bool vt_texture_has_border(const struct vt_texture_key *key)
{
	return key->wrap[0] == VTILE_WRAP_CLAMP_TO_BORDER ||
	       key->wrap[1] == VTILE_WRAP_CLAMP_TO_BORDER ||
	       key->wrap[2] == VTILE_WRAP_CLAMP_TO_BORDER;
}

/* Checks all of @packet but its stage and slot. Returns NULL, or why it is refused. */
const char *vt_texture_init(struct vt_texture *texture, const struct vtile_packet_texture *packet);

#define VT_FOOTPRINT_LANES 8

/*
 * The texels that one instruction read from one level and layer, for the eight
 * lanes (two quads, or eight vertices) of a kernel's step. Lane n read the texels
 * at (x0 or x1, y0 or y1), after wrapping; a nearest filter makes them equal. A
 * buffer texture is folded into rows of VT_BUFFER_TEXTURE_ROW texels.
 */
struct vt_footprint {
	uint32_t first[VT_FOOTPRINT_LANES]; /* x0 | y0 << 16 */
	uint32_t second[VT_FOOTPRINT_LANES]; /* x1 | y1 << 16 */
	uint16_t image[VT_FOOTPRINT_LANES]; /* level | layer << 4 */
	uint32_t step; /* which eight lanes of the call, from 0 */
	uint8_t slot;
	uint8_t lanes; /* a bit for each lane that read; none of the others has valid fields */
	uint8_t pad[10];
};

#define VT_BUFFER_TEXTURE_ROW 16384
#define VT_MAX_BUFFER_TEXELS (VT_BUFFER_TEXTURE_ROW * VTILE_MAX_SIZE)

#endif /* VT_TEXTURE_TEXTURE_H */
