// SPDX-License-Identifier: MIT
/* The texel caches: claims B1 to B6, and C8. */
#include <kselftest_harness.h>

#include "lab.h"

#define RGBA8 VTILE_FORMAT_RGBA8_UNORM

/* 16 sets of one entry, so that two blocks with the same index displace each other. */
#define DIRECT "texel-size=1K,texel-ways=1"

/* Pixel (i, j) of the quad reads texel (x + i * step, y + j * step). */
struct fetch {
	uint32_t x, y, step, slot, level;
};

#define BLOCK(column, row) { .x = 4 * (column), .y = 4 * (row) }

static void bind_fetches(struct lab *lab, const struct fetch *fetches, size_t count)
{
	char *text;
	size_t size;
	FILE *shader = open_memstream(&text, &size);

	fputs(".fragment; f2i r10, frag_x; f2i r11, frag_y; and r10..11, r10..11, 1\n", shader);
	for (const struct fetch *fetch = fetches; fetch < fetches + count; fetch++)
		fprintf(shader,
			"imul r4..5, r10..11, %u; iadd r4, r4, %u; iadd r5, r5, %u\n"
			"fetch r0, t%u, r4, %u; fadd r8, r8, r0\n",
			fetch->step, fetch->x, fetch->y, fetch->slot, fetch->level);
	fputs("mov out0.x, r8\n", shader);
	fclose(shader);
	rig_shader(lab->rig, text);
	free(text);
}

/* One quad reads from two textures of 64x64 texels. Returns the misses. */
static uint64_t run_fetches(struct lab *lab, enum vtile_format format, enum vtile_layout layout,
			    const struct fetch *fetches, size_t count)
{
	lab_pass(lab, 4, 4, 1);
	lab_begin(lab);
	lab_texture(lab, 0, format, layout, 64);
	lab_texture(lab, 1, format, layout, 64);
	bind_fetches(lab, fetches, count);
	lab_draw(lab, 0, 0, 2, 2, 1);
	lab_end(lab);
	return COUNT(lab, texel_misses);
}

#define FETCH_FROM(lab, format, layout, ...)                              \
	run_fetches(lab, format, layout, (struct fetch[]){ __VA_ARGS__ }, \
		    ARRAY_SIZE(((struct fetch[]){ __VA_ARGS__ })))
#define FETCH(lab, ...) FETCH_FROM(lab, RGBA8, VTILE_LAYOUT_TILED, __VA_ARGS__)

/* Reads a rectangle of blocks twice. */
static uint64_t sweep_twice(struct lab *lab, enum vtile_format format, enum vtile_layout layout,
			    uint32_t columns, uint32_t rows)
{
	uint32_t blocks = columns * rows;
	struct fetch fetches[64];

	for (uint32_t i = 0; i < 2 * blocks; i++)
		fetches[i] = (struct fetch)BLOCK(i % columns, i % blocks / columns);
	return run_fetches(lab, format, layout, fetches, 2 * blocks);
}

TEST(B1_the_index_has_bits_of_both_coordinates)
{
	LAB(lab, DIRECT);
	LAB(baseline, DIRECT ",texel-index=address");

	for (uint32_t layout = 0; layout < VTILE_LAYOUT_COUNT; layout++) {
		/* A square fills all 16 sets. By address, its four rows share four. */
		EXPECT_EQ(16, sweep_twice(lab, RGBA8, layout, 4, 4));
		EXPECT_EQ(32, sweep_twice(baseline, RGBA8, layout, 4, 4));
	}
	EXPECT_EQ(16, sweep_twice(lab, RGBA8, VTILE_LAYOUT_TILED, 16, 1));
	EXPECT_EQ(16, sweep_twice(lab, RGBA8, VTILE_LAYOUT_TILED, 1, 16));
	EXPECT_EQ(16, sweep_twice(baseline, RGBA8, VTILE_LAYOUT_LINEAR, 16, 1));
}

TEST(B2_coordinates_are_compared_with_the_tag)
{
	LAB(lab, DIRECT);

	/* Any texel of a held block hits. */
	EXPECT_EQ(1, FETCH(lab, { .x = 4, .y = 8 }, { .x = 7, .y = 11 }));
	EXPECT_EQ(1, COUNT(lab, texel_hits));
	EXPECT_EQ(2, COUNT(lab, texel_requests));

	/* Each pair has one index, and differs only in x, or only in y. */
	LAB(concat, DIRECT ",texel-index=concat");

	EXPECT_EQ(2, FETCH(concat, BLOCK(0, 0), BLOCK(4, 0)));
	EXPECT_EQ(2, FETCH(concat, BLOCK(0, 0), BLOCK(0, 4)));
}

TEST(B3_a_miss_stores_the_whole_block_as_sub_blocks)
{
	static const struct {
		enum vtile_format format;
		enum vtile_layout layout;
		uint32_t lines;
	} cases[] = {
		{ VTILE_FORMAT_R8_UNORM, VTILE_LAYOUT_TILED, 1 },
		{ RGBA8, VTILE_LAYOUT_TILED, 1 },
		{ RGBA8, VTILE_LAYOUT_LINEAR, 4 },
		{ VTILE_FORMAT_RGBA32_FLOAT, VTILE_LAYOUT_TILED, 4 },
	};
	TRACED_LAB(lab, "");

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		const char *line;

		EXPECT_EQ(1, FETCH_FROM(lab, cases[i].format, cases[i].layout, { .step = 1 },
					{ .x = 2, .step = 1 }, { .y = 2, .step = 1 },
					{ .x = 2, .y = 2, .step = 1 }, { .step = 2 }));
		EXPECT_EQ(cases[i].lines, COUNT(lab, texel_fill_lines));
		EXPECT_EQ(cases[i].lines * 64, COUNT(lab, dram_texture_bytes));

		line = lab_records(lab, "block");
		for (const char *rest = "1 miss\n2 hit\n4 hit\n8 hit\nf hit\n"; *rest;) {
			size_t length = strcspn(rest, "\n") + 1;

			ASSERT_NE('\0', *line);
			line = strchr(line, '\n') + 1;
			EXPECT_EQ(0, strncmp(line - length, rest, length));
			rest += length;
		}
	}
}

TEST(B4_sub_blocks_lie_in_the_banks_in_order)
{
	/* Each request reads one texel from each of four blocks. */
	static const struct {
		const char *settings;
		uint32_t at_corner, same_place, one_texel_on;
	} cases[] = {
		{ "texel-banks=1", 3, 3, 3 },  { "texel-banks=2", 1, 3, 3 },
		{ "texel-banks=4", 0, 3, 3 },  { "texel-banks=8", 0, 3, 1 },
		{ "texel-banks=16", 0, 3, 0 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		LAB(lab, cases[i].settings);

		EXPECT_EQ(4, FETCH(lab, { .x = 3, .y = 3, .step = 1 }));
		EXPECT_EQ(cases[i].at_corner, COUNT(lab, texel_bank_conflicts));
		EXPECT_EQ(4, FETCH(lab, { .step = 4 }));
		EXPECT_EQ(cases[i].same_place, COUNT(lab, texel_bank_conflicts));
		EXPECT_EQ(4, FETCH(lab, { .step = 5 }));
		EXPECT_EQ(cases[i].one_texel_on, COUNT(lab, texel_bank_conflicts));
	}
}

TEST(B4_a_conflict_costs_a_cycle)
{
	struct fetch fetches[20];
	uint64_t cycles[2];

	for (size_t i = 0; i < ARRAY_SIZE(fetches); i++)
		fetches[i] = (struct fetch){ .x = 3, .y = 3, .step = 1 };
	for (size_t i = 0; i < 2; i++) {
		/* Nothing else takes as long as the texel cache. */
#define QUICK "sm-quads=64,dram-bandwidth=4096,dram-latency=0,l2-latency=0,"
		LAB(lab, i ? QUICK "texel-banks=1" : QUICK "texel-banks=4");

		run_fetches(lab, RGBA8, VTILE_LAYOUT_TILED, fetches, ARRAY_SIZE(fetches));
		cycles[i] = COUNT(lab, cycles);
	}
	EXPECT_EQ(3 * ARRAY_SIZE(fetches), cycles[1] - cycles[0]);
}

/* With 16 sets, y's bits are rotated by two: y = 1 counts 4, and y = 4 counts 1. */
TEST(B5_an_arithmetic_or_logic_operation_gives_the_index)
{
	static const struct fetch others[] = { BLOCK(4, 1), BLOCK(12, 1), BLOCK(4, 0),
					       BLOCK(0, 1) };
	static const char *const operations[] = { DIRECT ",texel-index=xor",
						  DIRECT ",texel-index=add",
						  DIRECT ",texel-index=concat",
						  DIRECT ",texel-index=address" };

	/* Operation n gives block n, and none of the others, the index of block (0, 0). */
	for (size_t i = 0; i < ARRAY_SIZE(operations); i++) {
		LAB(lab, operations[i]);

		for (size_t j = 0; j < ARRAY_SIZE(others); j++)
			EXPECT_EQ(i == j ? 3 : 2, FETCH(lab, BLOCK(0, 0), others[j], BLOCK(0, 0)));
	}
}

TEST(B6_the_tag_leads_to_the_right_data)
{
	LAB(lab, "");

	/* The same coordinates in another texture or level are other data, in another way. */
	EXPECT_EQ(3,
		  FETCH(lab, {}, { .slot = 1 }, { .level = 1 }, {}, { .slot = 1 }, { .level = 1 }));
	EXPECT_EQ(3, COUNT(lab, texel_hits));
	EXPECT_EQ(3, COUNT(lab, texel_fill_lines));
}

TEST(the_least_recently_used_way_is_replaced)
{
#define NTH(n) BLOCK((n) % 8 * 2, (n) / 8 * 2)
	LAB(two, "texel-size=512,texel-ways=2,texel-index=concat");
	LAB(eight, "texel-size=2K,texel-ways=8,texel-index=concat");

	EXPECT_EQ(3, FETCH(two, NTH(0), NTH(1), NTH(0), NTH(2), NTH(0)));
	EXPECT_EQ(4, FETCH(two, NTH(0), NTH(1), NTH(0), NTH(2), NTH(1)));
	EXPECT_EQ(10, FETCH(eight, NTH(0), NTH(1), NTH(2), NTH(3), NTH(4), NTH(5), NTH(6), NTH(7),
			    NTH(0), NTH(8), NTH(2), NTH(0), NTH(1)));
}

TEST(wide_texels_take_several_entries)
{
	LAB(lab, DIRECT);

	EXPECT_EQ(8, sweep_twice(lab, VTILE_FORMAT_RGBA16_FLOAT, VTILE_LAYOUT_TILED, 8, 1));
	EXPECT_EQ(32, sweep_twice(lab, VTILE_FORMAT_RGBA16_FLOAT, VTILE_LAYOUT_TILED, 16, 1));
	EXPECT_EQ(4, sweep_twice(lab, VTILE_FORMAT_RGBA32_FLOAT, VTILE_LAYOUT_TILED, 4, 1));
	EXPECT_EQ(16, sweep_twice(lab, VTILE_FORMAT_RGBA32_FLOAT, VTILE_LAYOUT_TILED, 8, 1));
}

/* The four raster tiles of a row, on SMs 0 to 3, all read one texel. */
TEST(C8_each_pair_shares_a_first_level_cache)
{
	LAB(lab, "");
	struct vtile_packet_texture texture = lab_texture(lab, 0, RGBA8, VTILE_LAYOUT_TILED, 64);

	lab_pass(lab, 16, 4, 1);
	lab_cache_tile(lab, 16, 16);
	for (int job = 0; job < 2; job++) {
		lab_begin(lab);
		rig_emit_texture(lab->rig, &texture);
		bind_fetches(lab, &(struct fetch){}, 1);
		lab_draw(lab, 0, 0, 16, 2, 1);
		lab_end(lab);

		/* Each job finds the texel caches empty, but only the first the L2. */
		for (uint32_t cache = 0; cache < 4; cache++) {
			EXPECT_EQ(cache < 2 ? 1 : 0, TEXEL_COUNT(lab, cache, misses));
			EXPECT_EQ(cache < 2 ? 3 : 0, TEXEL_COUNT(lab, cache, hits));
		}
		EXPECT_EQ(2, COUNT(lab, texel_fill_lines));
		EXPECT_EQ(job ? 0 : 64, COUNT(lab, dram_texture_bytes));
	}
}

TEST_HARNESS_MAIN
