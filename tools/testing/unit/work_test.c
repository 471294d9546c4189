// SPDX-License-Identifier: MIT
/* That the records hold what a job's draws access, and that the host's cost is bounded. */
#include <kselftest_harness.h>

#include "gpu/model/machine.h"
#include "gpu/model/model.h"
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

TEST(records_share_their_room_and_give_it_back)
{
	static const struct vt_block_test tests[1024];
	const struct vt_settings settings = { .step_size = 64 };
	const struct vt_tile tile = { .columns = 1, .rows = 1 };
	const int64_t all = 1 << 20;
	_Atomic int64_t room = all;
	struct vt_record *records[2];

	for (size_t i = 0; i < ARRAY_SIZE(records); i++) {
		records[i] = vt_record_create(&settings, false, &room);
		vt_record_begin_tile(records[i], NULL, &tile);
		/* Over half of the room, at four bytes a test. */
		for (int n = 0; n < 100; n++)
			vt_record_tests(records[i], tests, ARRAY_SIZE(tests));
	}
	EXPECT_FALSE(vt_record_failed(records[0]));
	EXPECT_TRUE(vt_record_failed(records[1]));
	EXPECT_TRUE(room >= 0);

	for (size_t i = 0; i < ARRAY_SIZE(records); i++)
		vt_record_destroy(records[i]);
	EXPECT_TRUE(room == all);
}

TEST(a_context_does_not_keep_the_bins_of_a_huge_pass)
{
	const struct vt_pass pass = {
		VTILE_MAX_SIZE,		VTILE_MAX_SIZE,		 1,
		.cache_tile_width = 64, .cache_tile_height = 64, .tile_width = 16,
		.tile_height = 16
	};
	uint64_t counters[VTILE_MAX_COUNTER_SLOTS];
	struct vt_settings settings;
	struct vt_model *model;

	vt_settings_init(&settings);
	model = vt_model_create(&settings, NULL, false, NULL);
	vt_model_begin_job(model, counters);
	ASSERT_TRUE(vt_model_begin_part(model, &pass));
	vt_model_end_job(model, true);
	EXPECT_EQ(0, model->bins.lists.capacity + model->order.tiles.capacity);
	vt_model_destroy(model);
}

TEST(a_long_copy_shows_progress_and_can_be_cancelled)
{
	const struct vtile_copy_side side = { { 0, LINE, VTILE_FORMAT_R8_UINT } };
	const struct vtile_packet_copy copy = { side, side, 1, 2 * VT_CHECKPOINT_WORK, 1 };
	uint64_t counters[VTILE_MAX_COUNTER_SLOTS];
	struct vt_settings settings;
	struct vt_control control;
	struct vt_model *model;

	vt_settings_init(&settings);
	vt_control_init(&control);
	model = vt_model_create(&settings, NULL, false, &control);
	vt_model_begin_job(model, counters);
	vt_model_copy(model, &copy);
	EXPECT_EQ(4, (uint32_t)control.progress);

	vt_control_set_cancel(&control, true);
	vt_model_begin_job(model, counters);
	vt_model_copy(model, &copy);
	EXPECT_LT(VT_COUNTER(model, l2_shared_requests), copy.height);
	vt_model_destroy(model);
	vt_control_finish(&control);
}

TEST_HARNESS_MAIN
