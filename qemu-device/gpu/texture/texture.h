/* SPDX-License-Identifier: MIT */
#ifndef VT_TEXTURE_TEXTURE_H
#define VT_TEXTURE_TEXTURE_H

#include <stdbool.h>
#include <stdint.h>

#include <vtile/packets.h>

/* What compiled code is specialised for. All zero for an unbound texture. */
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
};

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
	uint8_t continues; /* another level or layer for the instruction of the last footprint */
	uint8_t pad[9];
};

#define VT_BUFFER_TEXTURE_ROW 16384

#endif /* VT_TEXTURE_TEXTURE_H */
