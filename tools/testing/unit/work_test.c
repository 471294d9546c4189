// SPDX-License-Identifier: MIT
/* That the records hold what a job's draws access, however the renderer arranges its work. */
#include <kselftest_harness.h>

#include "lab.h"

#define LINE 64

/* A large tile fills up, and shades the first triangle before the last one hides half of it. */
static float centroid_after_hiding(const char *settings, uint32_t cache_tile)
{
	LAB(lab, settings);
	struct vtile_attachment *color = lab_pass(lab, 64, 64, 4);

	lab_cache_tile(lab, cache_tile, cache_tile);
	lab_begin(lab);
	rig_shader(lab->rig, ".vertex; mov position, in0; mov out0, in0");
	rig_shader(lab->rig, ".fragment; .centroid in0; mov out0.x, in0.x");
	lab_draw(lab, 0, 0, 64, 64, 1);
	rig_shader(lab->rig, FLAT);
	lab_draw(lab, 4, 0, 4, 4, 8192);
	EMIT(lab->rig, raster, .samples_off = 12);
	lab_draw(lab, 0, 0, 4, 4, 1);
	lab_end(lab);
	return ((const float *)rig_at(lab->rig, color->surface.address))[3];
}

TEST(a_centroid_does_not_depend_on_what_hides_it_later)
{
	const float centre = 0.5f / 32 - 1;

	EXPECT_TRUE(centroid_after_hiding("", 16) == centre);
	EXPECT_TRUE(centroid_after_hiding("", 256) == centre);
	EXPECT_TRUE(centroid_after_hiding("model=off", 256) == centre);
}

TEST(a_probe_that_reads_its_target_has_all_its_fragments_shaded)
{
	LAB(lab, "");

	lab_pass(lab, 64, 64, 1);
	lab_depth(lab);
	lab_begin(lab);
	rig_shader(lab->rig, ".fragment; read_target r0, rt0; discard r0; mov out0.x, 1.0");
	lab_draw(lab, 0, 0, 64, 64, 1);
	rig_shader(lab->rig, FLAT);
	lab_draw(lab, 0, 0, 64, 64, 1);
	lab_end(lab);
	EXPECT_EQ(2 * 64 * 64, COUNT(lab, fragments));
}

TEST(a_probes_helpers_see_the_triangles_before_it)
{
	/* Two triangles, each over one of the first two pixels. */
	static const float corners[6][4] = {
		{ -1, -1, 0, 1 },    { -0.4f, -1, 0, 1 }, { -1, -0.4f, 0, 1 },
		{ -0.5f, -1, 0, 1 }, { 0.1f, -1, 0, 1 },  { -0.5f, -0.4f, 0, 1 },
	};
	LAB(lab, "");
	struct vtile_attachment *color = lab_pass(lab, 4, 4, 1);
	const float *pixels = rig_at(lab->rig, color->surface.address);

	lab_depth(lab);
	lab_begin(lab);
	rig_attribute(lab->rig, 0, corners, ARRAY_SIZE(corners));
	rig_shader(lab->rig,
		   ".fragment; read_target r0, rt0; ddx r0, r0; discard r0; mov out0.x, 1.0");
	EMIT(lab->rig, draw, .count = ARRAY_SIZE(corners), .instances = 1);
	lab_end(lab);
	EXPECT_TRUE(pixels[0] == 1 && pixels[1] == 0);
	EXPECT_EQ(1, COUNT(lab, samples_passed));
}

TEST(read_target_reads_only_the_target_that_it_names)
{
	LAB(lab, "");

	lab_pass(lab, 4, 4, 1);
	for (unsigned int slot = 1; slot < 3; slot++)
		lab->pass.color[slot].surface = lab_surface(lab, VTILE_FORMAT_R32_FLOAT,
							    VTILE_LAYOUT_TILED, 1);
	lab_begin(lab);
	rig_shader(lab->rig, ".fragment; read_target r0, rt1; mov out0.x, r0");
	lab_draw(lab, 0, 0, 4, 4, 1);
	lab_end(lab);
	EXPECT_EQ(LINE, COUNT(lab, dram_load_bytes));
}

TEST(a_sample_whose_result_is_dead_still_reads_its_texels)
{
	LAB(lab, "");

	lab_pass(lab, 8, 8, 1);
	lab_begin(lab);
	lab_texture(lab, 0, VTILE_FORMAT_RGBA8_UNORM, VTILE_LAYOUT_TILED, 16);
	/* The corner of a repeating texture lies between four blocks. */
	rig_shader(lab->rig, ".fragment; sample r0, t0, r4; mov out0.x, 1.0");
	lab_draw(lab, 0, 0, 8, 8, 1);
	lab_end(lab);
	EXPECT_EQ(16, COUNT(lab, texel_requests));
	EXPECT_EQ(16 * 4, COUNT(lab, texel_lookups));
	EXPECT_EQ(4 * LINE, COUNT(lab, dram_texture_bytes));
}

TEST(indices_that_complete_no_triangle_are_not_read)
{
	LAB(lab, "");

	lab_pass(lab, 4, 4, 1);
	lab_begin(lab);
	EMIT(lab->rig, draw, .index_size = 4, .count = 48 + 2, .instances = 2,
	     .indices = rig_alloc(lab->rig, NULL, 4 * LINE));
	lab_end(lab);
	EXPECT_EQ(3 * LINE, COUNT(lab, dram_index_bytes));
}

TEST_HARNESS_MAIN
