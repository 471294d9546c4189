// SPDX-License-Identifier: MIT
/* What vt_texture_init() refuses, and what it derives from the rest. */

#include <math.h>

#include <kselftest_harness.h>

#include "gpu/texture/texture.h"

/* 8x6 RGBA8 with padded rows, and two smaller levels behind it. */
static const struct vtile_packet_texture valid = {
	.format = VTILE_FORMAT_RGBA8_UNORM,
	.levels = 3,
	.address = 0x1000,
	.width = 8,
	.height = 6,
	.depth = 1,
	.sampler = { .mip_filter = VTILE_MIP_LINEAR, .max_lod = 1000 },
	.level = { { 0, 64 }, { 512, 64 }, { 1024, 64 } },
};

/* These two run @changes on a copy of the valid packet, named p. */
#define EXPECT_REFUSED(cause, changes)                    \
	do {                                              \
		struct vtile_packet_texture p = valid;    \
		struct vt_texture texture;                \
		const char *error;                        \
		changes;                                  \
		error = vt_texture_init(&texture, &p);    \
		EXPECT_TRUE(error &&strstr(error, cause)) \
		TH_LOG("got: %s", error ?: "success");    \
	} while (0)

#define EXPECT_DERIVED(member, value, changes)                  \
	do {                                                    \
		struct vtile_packet_texture p = valid;          \
		struct vt_texture texture;                      \
		changes;                                        \
		ASSERT_EQ(NULL, vt_texture_init(&texture, &p)); \
		EXPECT_EQ(value, texture.member);               \
	} while (0)

TEST(unknown_values_are_refused)
{
	EXPECT_REFUSED("format", p.format = VTILE_FORMAT_COUNT);
	EXPECT_REFUSED("format", p.format = 256 + VTILE_FORMAT_RGBA8_UNORM);
	EXPECT_REFUSED("format", p.format = VTILE_FORMAT_RGB8_UNORM);
	EXPECT_REFUSED("type", p.type = VTILE_TEXTURE_TYPE_COUNT);
	EXPECT_REFUSED("layout", p.layout = VTILE_LAYOUT_COUNT);
	EXPECT_REFUSED("swizzle", p.swizzle[3] = VTILE_SWIZZLE_COUNT);
}

TEST(bad_samplers_are_refused)
{
	EXPECT_REFUSED("filter", p.sampler.min_filter = VTILE_FILTER_COUNT);
	EXPECT_REFUSED("filter", p.sampler.mag_filter = VTILE_FILTER_COUNT);
	EXPECT_REFUSED("filter", p.sampler.mip_filter = VTILE_MIP_COUNT);
	EXPECT_REFUSED("wrap", p.sampler.wrap[2] = VTILE_WRAP_COUNT);
	EXPECT_REFUSED("flags", p.sampler.flags = 4);
	EXPECT_REFUSED("comparison", p.sampler.compare = VTILE_COMPARE_COUNT);
	EXPECT_REFUSED("integer", p.format = VTILE_FORMAT_R32_UINT;
		       p.sampler.flags = VTILE_SAMPLER_COMPARE);
	EXPECT_REFUSED("not a number", p.sampler.lod_bias = NAN);
	EXPECT_REFUSED("not a number", p.sampler.min_lod = NAN);
	EXPECT_REFUSED("not a number", p.sampler.max_lod = NAN);
}

TEST(bad_shapes_are_refused)
{
	EXPECT_REFUSED("empty", p.width = 0);
	EXPECT_REFUSED("empty", p.height = 0);
	EXPECT_REFUSED("empty", p.depth = 0);
	EXPECT_REFUSED("too large", p.height = VTILE_MAX_SIZE + 1);
	EXPECT_REFUSED("too large", p.type = VTILE_TEXTURE_3D; p.depth = VTILE_MAX_LAYERS + 1);
	EXPECT_REFUSED("depth", p.depth = 2);
	EXPECT_REFUSED("square", p.type = VTILE_TEXTURE_CUBE; p.depth = 6);
	EXPECT_REFUSED("six", p.type = VTILE_TEXTURE_CUBE; p.height = 8);
	EXPECT_REFUSED("levels", p.levels = 0);
	EXPECT_REFUSED("levels", p.levels = 5);
	EXPECT_REFUSED("levels", p.levels = 33);
	EXPECT_REFUSED("one linear row", p.type = VTILE_TEXTURE_BUFFER);
	EXPECT_REFUSED("too wide", p.type = VTILE_TEXTURE_BUFFER; p.height = p.levels = 1;
		       p.width = VT_MAX_BUFFER_TEXELS + 1);
}

TEST(bad_placements_are_refused)
{
	EXPECT_REFUSED("aligned", p.address += 2);
	EXPECT_REFUSED("aligned", p.level[2].offset += 1);
	EXPECT_REFUSED("aligned", p.level[1].stride += 2);
	EXPECT_REFUSED("aligned", p.level[0].layer_stride = 3);
	EXPECT_REFUSED("stride", p.level[0].stride = 28);
	EXPECT_REFUSED("stride", p.layout = VTILE_LAYOUT_TILED);
	EXPECT_REFUSED("address space", p.address = -1028u);
	EXPECT_REFUSED("address space", p.level[1].offset = -4u);
	EXPECT_REFUSED("address space", p.level[0].stride = 1u << 30);
	EXPECT_REFUSED("address space", p.type = VTILE_TEXTURE_2D_ARRAY; p.depth = 5;
		       p.level[2].layer_stride = 1u << 30);
}

TEST(the_size_ends_at_the_last_texel)
{
	EXPECT_DERIVED(size, 1024 + 2 * 4, p.address = -1032u);
	EXPECT_DERIVED(size, 5 * 64 + 8 * 4, p.levels = 1);
	EXPECT_DERIVED(size, 2048 + 5 * 64 + 8 * 4, p.level[0].offset = 2048);
	EXPECT_DERIVED(size, 1024 + 16 * 4, p.layout = VTILE_LAYOUT_TILED; p.level[0].stride = 128);
	EXPECT_DERIVED(size, 1024 + 7 * 100 + 2 * 4, p.type = VTILE_TEXTURE_2D_ARRAY; p.depth = 8;
		       p.level[2].layer_stride = 100);
	EXPECT_DERIVED(size, 1024 + 100 + 2 * 4, p.type = VTILE_TEXTURE_3D; p.depth = 8;
		       p.level[2].layer_stride = 100);
	EXPECT_DERIVED(size, 0, p.format = VTILE_FORMAT_NONE);
}

TEST(the_key_leaves_out_what_cannot_matter)
{
	EXPECT_DERIVED(key.mip_filter, VTILE_MIP_LINEAR, p.levels = 2);
	EXPECT_DERIVED(key.mip_filter, VTILE_MIP_NONE, p.levels = 1);
	EXPECT_DERIVED(key.min_filter, VTILE_FILTER_NEAREST, p.sampler.max_lod = 0;
		       p.sampler.min_filter = VTILE_FILTER_LINEAR);
	EXPECT_DERIVED(key.wrap[2], 0, p.sampler.wrap[2] = VTILE_WRAP_CLAMP_TO_BORDER);
	EXPECT_DERIVED(key.compare, 0, p.sampler.compare = VTILE_COMPARE_LESS);
	EXPECT_DERIVED(key.traits, VT_TRAIT_MASKED(0), p.height = 6);
}

TEST_HARNESS_MAIN
