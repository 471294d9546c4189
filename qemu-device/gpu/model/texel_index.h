/* SPDX-License-Identifier: MIT */
#ifndef VT_MODEL_TEXEL_INDEX_H
#define VT_MODEL_TEXEL_INDEX_H

/* Where texels lie in a texel cache: the index of their block, and the bank of their sub-block. */

#include "gpu/model/work.h"

/* The settings, in the form that vector code wants. */
struct vt_texel_rules {
	vuint set_mask, y_left, y_right;
	vuint x_kept, y_added, y_xored;

	/*
	 * Eight bytes by x and eight by y, for the texels of 2x2 blocks. A texel's two add up to
	 * its bank, plus 8 for a block on the right and 16 for one below.
	 */
	vint bit_numbers;
};

/* Sub-blocks are runs of the block's texels in Z order, and sub-block n lies in bank n. */
static inline uint32_t vt_bank_of(uint32_t banks, uint32_t x, uint32_t y)
{
	uint32_t z_order = (x & 1) | (y & 1) << 1 | (x & 2) << 1 | (y & 2) << 2;

	return z_order * banks / VT_BLOCK_PIXELS;
}

vt_inline struct vt_texel_rules vt_texel_rules(const struct vt_settings *settings)
{
	uint32_t bits = __builtin_ctz(vt_texel_sets(settings)), x_bits = (bits + 1) / 2;
	uint32_t low = (1u << x_bits) - 1, x_kept = UINT32_MAX, y_added = 0, y_xored = 0;
	uint8_t bit_numbers[16];

	if (settings->texel_index == VT_INDEX_XOR) {
		y_xored = UINT32_MAX;
	} else if (settings->texel_index == VT_INDEX_ADD) {
		y_added = UINT32_MAX;
	} else {
		x_kept = low;
		y_added = ~low;
	}
	for (uint32_t i = 0; i < 8; i++) {
		bit_numbers[i] = i / 4 * 8 + vt_bank_of(settings->texel_banks, i, 0);
		bit_numbers[8 + i] = i / 4 * 16 + vt_bank_of(settings->texel_banks, 0, i);
	}
	return (struct vt_texel_rules){
		.set_mask = (vuint){} + ((1u << bits) - 1),
		.y_left = (vuint){} + x_bits,
		.y_right = (vuint){} + (bits - x_bits),
		.x_kept = (vuint){} + x_kept,
		.y_added = (vuint){} + y_added,
		.y_xored = (vuint){} + y_xored,
		.bit_numbers = vint_load_halves(bit_numbers, bit_numbers),
	};
}

/* The operation on the coordinates of blocks, given as x | y << 16. Only its low bits count. */
vt_inline vuint vt_coordinate_index(const struct vt_texel_rules *rules, vuint blocks)
{
	vuint y = blocks >> 16 & rules->set_mask;
	vuint rotated = y << rules->y_left | y >> rules->y_right;

	return ((blocks & rules->x_kept) + (rotated & rules->y_added)) ^ (rotated & rules->y_xored);
}

/* The baseline: the block's address, in units of the bytes that it has side by side. */
static inline uint32_t vt_address_index(const struct vt_texel_lookup *lookup)
{
	return vt_block_address(lookup) >> __builtin_ctz(vt_block_run(lookup));
}

/* For texels x | y << 16 within 2x2 blocks, their two bit numbers in the same places. */
vt_inline vuint vt_bit_numbers(const struct vt_texel_rules *rules, vuint texels)
{
	return (vuint)VT_INT_OP(shuffle_epi8, rules->bit_numbers, (vint)(texels | 0x80088000));
}

#endif /* VT_MODEL_TEXEL_INDEX_H */
