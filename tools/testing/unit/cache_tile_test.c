// SPDX-License-Identifier: MIT
/* Cache tiles in the L2: the device's side of claims A1 to A8, and compression. */
#include <kselftest_harness.h>

#include "lab.h"

#define LINE 64

static void draw_everywhere(struct lab *lab, const char *shader, uint32_t layers)
{
	lab_begin(lab);
	rig_shader(lab->rig, shader);
	lab_draw(lab, 0, 0, lab->pass.width, lab->pass.height, layers);
	lab_end(lab);
}

TEST(A1a_raster_tiles_follow_from_the_cache_tile)
{
	static const struct {
		const char *settings;
		uint32_t width, height, gpcs, sms;
		const char *part;
	} cases[] = {
		{ "", 256, 256, 2, 8, "0 512 256 1 256 256 64 64\n" },
		{ "", 128, 64, 2, 8, "0 512 256 1 128 64 32 16\n" },
		{ "gpcs=4", 256, 256, 4, 16, "0 512 256 1 256 256 32 64\n" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		uint32_t cache_tiles = 512 / cases[i].width * (256 / cases[i].height);
		TRACED_LAB(lab, cases[i].settings);

		lab_pass(lab, 512, 256, 1);
		lab_cache_tile(lab, cases[i].width, cases[i].height);
		draw_everywhere(lab, FLAT, 1);
		EXPECT_STREQ(cases[i].part, lab_records(lab, "part"));
		EXPECT_EQ(cache_tiles, COUNT(lab, cache_tiles));

		/* Every GPC, and every SM in it, takes part in every cache tile. */
		EXPECT_EQ(cache_tiles * cases[i].gpcs, COUNT(lab, gpc_setups));
		for (uint32_t sm = 0; sm < cases[i].sms; sm++)
			EXPECT_EQ(2 * cache_tiles, SM_COUNT(lab, sm, tiles));
	}
}

/* One cache tile of 4096 lines that do not compress, each written once. */
TEST(A3_the_cache_tile_lives_in_the_L2)
{
	LAB(lab, "l2-size=512K");

	lab_pass(lab, 256, 256, 1);
	lab_begin(lab);
	lab_add_colors(lab);
	lab_draw(lab, 0, 0, 256, 256, 3);
	lab_end(lab);

	/* Three layers are blended there, and DRAM sees only the result. */
	EXPECT_EQ(4096, COUNT(lab, l2_tile_misses));
	EXPECT_EQ(2 * 4096, COUNT(lab, l2_tile_hits));
	EXPECT_EQ(0, COUNT(lab, l2_tile_loads));
	EXPECT_EQ(4096 * LINE, COUNT(lab, dram_write_bytes));
}

TEST(A4_it_takes_at_most_its_portion)
{
	static const struct {
		const char *settings;
		uint32_t portion_lines;
	} cases[] = {
		{ "l2-size=256K", 2048 },
		{ "l2-size=256K,l2-tile-percent=75", 3072 },
		{ "l2-size=1M,l2-tile-percent=25", 4096 },
		{ "l2-size=1M,l2-tile-percent=24", 3932 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		LAB(lab, cases[i].settings);
		uint32_t other = rig_alloc(lab->rig, NULL, 256 * LINE);

		EMIT(lab->rig, fill, .address = other, .size = 256 * LINE);
		lab_pass(lab, 256, 256, 1);
		draw_everywhere(lab, RAMP, 1);
		EXPECT_EQ(4096 - cases[i].portion_lines, COUNT(lab, l2_tile_spills));
		EXPECT_EQ(cases[i].portion_lines, COUNT(lab, l2_tile_writebacks));

		/* It spilled rather than displace anything in the other portion. */
		EMIT(lab->rig, fill, .address = other, .size = 256 * LINE);
		lab_run(lab);
		EXPECT_EQ(256, COUNT(lab, l2_shared_hits));
	}
}

/* A fill leaves the target's one line dirty in the shared portion, and a pass then draws on it. */
static void write_through_both_portions(struct lab *lab)
{
	struct vtile_attachment *color = lab_pass(lab, 4, 4, 1);

	color->load = VTILE_LOAD_MEMORY;
	EMIT(lab->rig, fill, .address = color->surface.address, .size = LINE);
	lab_begin(lab);
	lab_draw(lab, 0, 0, 2, 4, 1);
	lab_end(lab);
}

TEST(A7a_both_portions_write_in_one_transaction)
{
	LAB(merged, "");
	LAB(baseline, "merge-writes=off");

	write_through_both_portions(merged);
	EXPECT_EQ(1, COUNT(merged, dram_writes));
	EXPECT_EQ(LINE, COUNT(merged, dram_write_bytes));
	EXPECT_EQ(1, COUNT(merged, merged_writes));
	EXPECT_EQ(1, COUNT(merged, l2_tile_forwards));
	EXPECT_EQ(0, COUNT(merged, dram_load_bytes));

	write_through_both_portions(baseline);
	EXPECT_EQ(2, COUNT(baseline, dram_writes));
	EXPECT_EQ(LINE, COUNT(baseline, dram_copy_bytes));
	EXPECT_EQ(0, COUNT(baseline, merged_writes));

	/* The shared portion's copy is gone, so nothing is merged twice. */
	draw_everywhere(merged, RAMP, 1);
	EXPECT_EQ(0, COUNT(merged, merged_writes));
}

TEST(A7a_shader_stores_merge_too)
{
	LAB(lab, "");
	uint32_t address = lab_pass(lab, 16, 4, 1)->surface.address;

	lab_begin(lab);
	EMIT(lab->rig, buffer, .flags = VTILE_BUFFER_WRITABLE, .address = address,
	     .size = 4 * LINE);
	rig_shader(lab->rig, ".vertex; mov position, in0; imul r0, vertex_id, 16; store b0, r0, 1");
	lab_draw(lab, 0, 0, 16, 4, 1);
	lab_end(lab);

	/* Each of three vertices stored to a line of its own. */
	EXPECT_EQ(3, COUNT(lab, merged_writes));
	EXPECT_EQ(1, COUNT(lab, dram_writes));
}

static void blend_onto_memory(struct lab *lab, uint32_t width, uint32_t layers)
{
	lab_pass(lab, width, 4, 1)->load = VTILE_LOAD_MEMORY;
	lab_begin(lab);
	lab_add_colors(lab);
	lab_draw(lab, 0, 0, width, 4, layers);
	lab_end(lab);
}

TEST(A7b_two_primitives_cause_one_read)
{
	LAB(merged, "");
	LAB(baseline, "merge-reads=off");

	blend_onto_memory(merged, 4, 2);
	EXPECT_EQ(1, COUNT(merged, dram_load_transactions));
	EXPECT_EQ(LINE, COUNT(merged, dram_load_bytes));
	EXPECT_EQ(1, COUNT(merged, merged_reads));

	blend_onto_memory(baseline, 4, 2);
	EXPECT_EQ(2, COUNT(baseline, dram_load_transactions));
	EXPECT_EQ(2 * LINE, COUNT(baseline, dram_load_bytes));
	EXPECT_EQ(0, COUNT(baseline, merged_reads));

	/* The four quads of one primitive are not four readers. */
	blend_onto_memory(baseline, 4, 1);
	EXPECT_EQ(1, COUNT(baseline, dram_load_transactions));
}

TEST(A8_adjacent_lines_are_read_in_one_transaction)
{
	LAB(merged, "");
	LAB(baseline, "merge-adjacent=off");

	blend_onto_memory(merged, 16, 1);
	EXPECT_EQ(1, COUNT(merged, dram_load_transactions));
	EXPECT_EQ(4 * LINE, COUNT(merged, dram_load_bytes));
	EXPECT_EQ(3, COUNT(merged, merged_adjacent));

	blend_onto_memory(baseline, 16, 1);
	EXPECT_EQ(4, COUNT(baseline, dram_load_transactions));
	EXPECT_EQ(4 * LINE, COUNT(baseline, dram_load_bytes));

	/* A fifth line lies in the next burst. */
	blend_onto_memory(merged, 20, 1);
	EXPECT_EQ(2, COUNT(merged, dram_load_transactions));

	/* The first and the third are not adjacent. */
	lab_begin(merged);
	lab_draw(merged, 0, 0, 2, 2, 1);
	lab_draw(merged, 8, 0, 2, 2, 1);
	lab_end(merged);
	EXPECT_EQ(2, COUNT(merged, dram_load_transactions));
}

TEST(lines_cost_what_was_drawn_in_them)
{
	static const struct {
		const char *settings, *shader;
		uint32_t samples, layers, line_bytes;
	} cases[] = {
		{ "", RAMP, 1, 0, 8 }, /* fast-cleared */
		{ "", FLAT, 1, 1, 8 },
		{ "", RAMP, 1, 1, 64 },
		{ "", FLAT, 4, 1, 8 },
		{ "", RAMP, 4, 1, 16 }, /* equal samples */
		{ "compression=off", FLAT, 4, 1, 64 },
		{ "compression=off", FLAT, 1, 0, 64 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		uint32_t lines = 16 * cases[i].samples;
		LAB(lab, cases[i].settings);

		lab_pass(lab, 16, 16, cases[i].samples);
		draw_everywhere(lab, cases[i].shader, cases[i].layers);
		EXPECT_EQ(lines * LINE, COUNT(lab, uncompressed_bytes));
		EXPECT_EQ(lines * cases[i].line_bytes, COUNT(lab, compressed_bytes));
		EXPECT_EQ(lines * cases[i].line_bytes, COUNT(lab, dram_store_bytes));
		EXPECT_EQ(lines / 4, COUNT(lab, dram_store_transactions));
	}
}

TEST(unequal_samples_do_not_compress)
{
	LAB(lab, "");

	lab_pass(lab, 4, 4, 4);
	lab_begin(lab);
	EMIT(lab->rig, raster, .samples_off = 8);
	rig_shader(lab->rig, FLAT);
	lab_draw(lab, 0, 0, 4, 4, 1);
	lab_end(lab);
	EXPECT_EQ(4 * LINE, COUNT(lab, compressed_bytes));
}

TEST(depth_on_one_plane_compresses)
{
	LAB(lab, "");

	lab_pass(lab, 12, 4, 1)->store = VTILE_STORE_DISCARD;
	lab_depth(lab)->store = VTILE_STORE_MEMORY;
	lab_begin(lab);
	lab_draw(lab, 0, 0, 6, 4, 1);
	lab_end(lab);

	/* A covered block, one that is half covered, and a cleared one. */
	EXPECT_EQ(16 + 64 + 8, COUNT(lab, dram_store_bytes));
	EXPECT_EQ(2, COUNT(lab, l2_tile_discards));
}

TEST(a_linear_line_is_sixteen_pixels_of_a_row)
{
	LAB(lab, "");

	lab_pass(lab, 32, 8, 1)->surface = lab_surface(lab, VTILE_FORMAT_R32_FLOAT,
						       VTILE_LAYOUT_LINEAR, 1);
	lab_begin(lab);
	lab_draw(lab, 4, 0, 8, 4, 1);
	lab_end(lab);
	EXPECT_EQ(4, COUNT(lab, l2_tile_requests));
	EXPECT_EQ(4 * LINE + 12 * 8, COUNT(lab, dram_store_bytes));
}

TEST(compressed_lines_take_less_of_the_portion)
{
	LAB(lab, "l2-size=64K");

	lab_pass(lab, 256, 256, 1);
	draw_everywhere(lab, FLAT, 1);
	EXPECT_EQ(0, COUNT(lab, l2_tile_evictions));
	draw_everywhere(lab, RAMP, 1);
	EXPECT_EQ(4096 - 512, COUNT(lab, l2_tile_evictions));
}

/* One raster tile of 256 lines sweeps through 128, so each layer finds every line gone. */
TEST(spilled_lines_are_read_back)
{
	LAB(lab, "l2-size=16K");

	lab_pass(lab, 64, 64, 1);
	lab_begin(lab);
	lab_add_colors(lab);
	lab_draw(lab, 0, 0, 64, 64, 100);
	lab_end(lab);
	EXPECT_EQ(0, COUNT(lab, l2_tile_hits));
	EXPECT_EQ(99 * 256, COUNT(lab, l2_tile_loads));
	EXPECT_EQ(100 * 256 - 128, COUNT(lab, l2_tile_spills));
	EXPECT_EQ((199 * 256 - 128) * LINE, COUNT(lab, dram_spill_bytes));
}

TEST(a_resolve_reads_back_only_what_spilled)
{
	for (uint32_t spilled = 0; spilled <= 512; spilled += 512) {
		LAB(lab, spilled ? "l2-size=16K" : "l2-size=32K");
		struct vtile_attachment *color = lab_pass(lab, 64, 64, 4);

		color->store = VTILE_STORE_DISCARD;
		color->resolve = lab_surface(lab, VTILE_FORMAT_R32_FLOAT, VTILE_LAYOUT_TILED, 1);
		draw_everywhere(lab, RAMP, 1);

		/* 1024 lines of 16 bytes, in a portion of 8 or 16 KiB. */
		EXPECT_EQ(spilled, COUNT(lab, l2_tile_loads));
		EXPECT_EQ(2 * spilled * 16, COUNT(lab, dram_spill_bytes));
		EXPECT_EQ(1024 - spilled, COUNT(lab, l2_tile_discards));
		EXPECT_EQ(0, COUNT(lab, dram_store_bytes));
		EXPECT_EQ(256 * LINE, COUNT(lab, dram_resolve_bytes));
		EXPECT_EQ(256 / 4, COUNT(lab, dram_resolve_transactions));
	}
}

TEST(cycles_rise_for_tiny_and_for_huge_tiles)
{
	static const uint32_t sides[] = { 16, 64, 512 };
	uint64_t cycles[ARRAY_SIZE(sides)];

	for (size_t i = 0; i < ARRAY_SIZE(sides); i++) {
		LAB(lab, "l2-size=128K");

		lab_pass(lab, 512, 512, 1);
		lab_cache_tile(lab, sides[i], sides[i]);
		lab_begin(lab);
		lab_add_colors(lab);
		lab_draw(lab, 0, 0, 512, 512, 3);
		lab_end(lab);
		cycles[i] = COUNT(lab, cycles);
	}
	EXPECT_GT(cycles[0], 2 * cycles[1]);
	EXPECT_GT(cycles[2], 2 * cycles[1]);
}

TEST_HARNESS_MAIN
