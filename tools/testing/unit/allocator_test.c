// SPDX-License-Identifier: MIT
/* The tile allocator: claims C1 to C10, but for C8, which is with the texel caches. */
#include <kselftest_harness.h>

#include "lab.h"

#define SMS 8

/* The pass is 8x4 blocks of 4x4 raster tiles, each of 8x8 pixels. */
#define TILE_SIDE 8
#define COLUMNS 32
#define ROWS 16
#define TILES (COLUMNS * ROWS)
#define BLOCKS (TILES / 16)

#define LONG_QUEUES "queue-length=8,allocation-threshold=6,loading-threshold=2"

struct decision {
	bool spatial, balance;
	uint64_t time;
	uint32_t lengths[SMS], shortest, longest;
	uint32_t given[SMS];
	uint32_t first, count; /* of its assignments */
};

struct history {
	struct decision decisions[TILES];
	uint32_t count;
	struct assignment {
		uint32_t sm, column, row;
	} assignments[TILES];
	uint32_t assigned;
};

static struct history history;

#define for_each_decision(decision)                               \
	for (const struct decision *decision = history.decisions; \
	     decision < &history.decisions[history.count]; decision++)

static void parse_decision(char *words)
{
	struct decision *decision = &history.decisions[history.count++];

	decision->time = strtoull(words, &words, 10);
	decision->spatial = !strncmp(words, " spatial", 8);
	decision->balance = !strncmp(words, " balance", 8);
	decision->first = history.assigned;
	decision->shortest = UINT32_MAX;
	words = strchr(words + 1, ' ');
	for (uint32_t sm = 0; sm < SMS; sm++) {
		decision->lengths[sm] = strtoul(words, &words, 10);
		decision->shortest = MIN(decision->shortest, decision->lengths[sm]);
		decision->longest = MAX(decision->longest, decision->lengths[sm]);
	}
}

static void parse_assignment(char *words)
{
	struct assignment *assignment = &history.assignments[history.assigned++];
	struct decision *decision = &history.decisions[history.count - 1];

	assignment->sm = strtoul(words, &words, 10);
	assignment->column = strtoul(words, &words, 10);
	assignment->row = strtoul(words, &words, 10);
	decision->given[assignment->sm]++;
	decision->count++;
}

/* One layer everywhere, and @layers more on the first raster tile, which SM 0 starts with. */
static void draw(struct lab *lab, uint32_t layers)
{
	lab_pass(lab, COLUMNS * TILE_SIDE, ROWS * TILE_SIDE, 1);
	lab_cache_tile(lab, 4 * TILE_SIDE, 4 * TILE_SIDE);
	lab_begin(lab);
	lab_add_colors(lab);
	rig_shader(lab->rig, FLAT);
	lab_draw(lab, 0, 0, COLUMNS * TILE_SIDE, ROWS * TILE_SIDE, 1);
	lab_draw(lab, 0, 0, TILE_SIDE, TILE_SIDE, layers);
	lab_end(lab);

	memset(&history, 0, sizeof(history));
	for (char *line = lab->trace; *line; line += strcspn(line, "\n") + 1) {
		if (!strncmp(line, "allocate ", 9))
			parse_decision(line + 9);
		else if (!strncmp(line, "assign ", 7))
			parse_assignment(line + 7);
	}
}

#define EVEN 0
#define UNEVEN 500

static uint32_t block_of(const struct assignment *assignment)
{
	return assignment->row / 4 * (COLUMNS / 4) + assignment->column / 4;
}

TEST(C1_the_queues_choose_between_two_modes)
{
	TRACED_LAB(lab, "");
	TRACED_LAB(spatial, "allocator=spatial");

	draw(lab, EVEN);
	EXPECT_EQ(TILES, COUNT(lab, tiles_spatial));
	EXPECT_EQ(0, COUNT(lab, tiles_balanced));

	draw(lab, UNEVEN);
	EXPECT_GT(COUNT(lab, tiles_spatial), 0);
	EXPECT_GT(COUNT(lab, tiles_balanced), 0);
	for (uint32_t sm = 1; sm < SMS; sm++)
		EXPECT_LT(SM_COUNT(lab, 0, tiles), SM_COUNT(lab, sm, tiles));

	draw(spatial, UNEVEN);
	EXPECT_EQ(TILES / SMS, SM_COUNT(spatial, 0, tiles));
	EXPECT_LT(COUNT(lab, idle_cycles), COUNT(spatial, idle_cycles));
	EXPECT_LT(COUNT(lab, cycles), COUNT(spatial, cycles));
}

TEST(C2_a_spatial_pass_gives_every_engine_part_of_one_block)
{
	TRACED_LAB(lab, "");

	draw(lab, EVEN);
	ASSERT_EQ(BLOCKS, history.count);
	for_each_decision(decision)
	{
		const struct assignment *first = &history.assignments[decision->first];

		for (uint32_t sm = 0; sm < SMS; sm++)
			EXPECT_EQ(2, decision->given[sm]);
		for (uint32_t i = 0; i < decision->count; i++)
			EXPECT_EQ(block_of(first), block_of(&first[i]));
	}
}

TEST(C3_blocks_are_taken_in_sequence)
{
	TRACED_LAB(lab, "");

	draw(lab, EVEN);
	ASSERT_EQ(BLOCKS, history.count);
	for (uint32_t i = 0; i < BLOCKS; i++)
		EXPECT_EQ(i, block_of(&history.assignments[history.decisions[i].first]));

	/* Load balancing breaks into blocks, but keeps to the sequence. */
	draw(lab, UNEVEN);
	for (uint32_t i = 0; i < TILES; i++)
		EXPECT_EQ(i / 16, block_of(&history.assignments[i]));
}

TEST(C4_a_spatial_pass_needs_no_queue_above_the_allocation_threshold)
{
	static const char *const settings[] = {
		"queue-length=8,allocation-threshold=2,loading-threshold=1",
		"queue-length=8,allocation-threshold=4,loading-threshold=1", LONG_QUEUES
	};

	for (uint32_t i = 0; i < ARRAY_SIZE(settings); i++) {
		uint32_t threshold = 2 * (i + 1), at_once = 0;
		TRACED_LAB(lab, settings[i]);

		draw(lab, UNEVEN);
		for_each_decision(decision)
		{
			EXPECT_EQ(decision->longest <= threshold, decision->spatial);
			at_once += decision->time == history.decisions[0].time;
		}

		/* Empty queues take blocks, two tiles at a time, until they pass it. */
		EXPECT_EQ(threshold / 2 + 1, at_once);
	}
}

TEST(C5_balancing_starts_when_a_queue_falls_below_the_loading_threshold)
{
	for (uint32_t threshold = 2; threshold <= 4; threshold += 2) {
		TRACED_LAB(lab, threshold == 2 ? LONG_QUEUES : LONG_QUEUES ",loading-threshold=4");
		uint32_t passes = 0;

		draw(lab, UNEVEN);
		for_each_decision(decision)
		{
			if (!decision->balance)
				continue;
			EXPECT_EQ(threshold - 1, decision->shortest);
			passes++;
		}
		EXPECT_GT(passes, 0);
	}
}

TEST(C6_balancing_fills_every_queue)
{
	TRACED_LAB(lab, LONG_QUEUES ",queue-length=11");
	uint32_t passes = 0;

	draw(lab, UNEVEN);
	for_each_decision(decision)
	{
		if (!decision->balance || decision->first + decision->count == TILES)
			continue;
		for (uint32_t sm = 0; sm < SMS; sm++)
			EXPECT_EQ(11, decision->lengths[sm] + decision->given[sm]);
		passes++;
	}
	EXPECT_GT(passes, 0);
}

/* Spatial until the heavy tile holds SM 0 up, balancing while it lasts, and spatial again. */
TEST(C7_a_level_load_brings_spatial_mode_back)
{
	TRACED_LAB(lab, LONG_QUEUES);

	draw(lab, UNEVEN);
	EXPECT_TRUE(history.decisions[0].spatial);
	EXPECT_TRUE(history.decisions[history.count - 1].spatial);
	EXPECT_EQ(1, COUNT(lab, switches_to_balance));
	EXPECT_EQ(1, COUNT(lab, switches_to_spatial));
}

TEST(C9_a_group_of_2x2_tiles_goes_to_one_pair)
{
	static const uint32_t homes[4][4] = {
		{ 0, 1, 2, 3 }, { 0, 1, 2, 3 }, { 4, 5, 6, 7 }, { 4, 5, 6, 7 }
	};
	TRACED_LAB(lab, "");

	draw(lab, EVEN);
	ASSERT_EQ(TILES, history.assigned);
	for (const struct assignment *tile = history.assignments;
	     tile < &history.assignments[TILES]; tile++)
		EXPECT_EQ(homes[tile->row % 4][tile->column % 4], tile->sm);
}

TEST(C10_every_tile_runs_once_and_reaches_memory)
{
	static const char *const settings[] = { "", "allocator=spatial", "allocator=balance",
						"allocator=round-robin" };

	for (size_t i = 0; i < ARRAY_SIZE(settings); i++) {
		TRACED_LAB(lab, settings[i]);
		const struct vtile_surface *surface = &lab->pass.color[0].surface;
		uint32_t runs[ROWS][COLUMNS] = {}, wrong = 0;

		draw(lab, UNEVEN);
		for (uint32_t n = 0; n < history.assigned; n++)
			runs[history.assignments[n].row][history.assignments[n].column]++;
		for (uint32_t y = 0; y < lab->pass.height; y++) {
			for (uint32_t x = 0; x < lab->pass.width; x++) {
				uint32_t offset = vtile_pixel_offset(surface->layout,
								     surface->stride, 4, x, y);
				const float *pixel = rig_at(lab->rig, surface->address + offset);

				wrong += *pixel !=
					 (x < TILE_SIDE && y < TILE_SIDE ? 1 + UNEVEN : 1);
				wrong += runs[y / TILE_SIDE][x / TILE_SIDE] != 1;
			}
		}
		EXPECT_EQ(0, wrong);
		EXPECT_EQ(TILES, COUNT(lab, raster_tiles));
		EXPECT_EQ(TILES * TILE_SIDE * TILE_SIDE * 4, COUNT(lab, uncompressed_bytes));
	}
}

TEST(the_baselines_keep_to_one_mode)
{
	TRACED_LAB(balance, "allocator=balance");
	TRACED_LAB(round_robin, "allocator=round-robin");

	draw(balance, EVEN);
	EXPECT_EQ(TILES, COUNT(balance, tiles_balanced));
	EXPECT_EQ(0, COUNT(balance, switches_to_balance));

	draw(round_robin, UNEVEN);
	EXPECT_EQ(TILES, COUNT(round_robin, tiles_round_robin));
	for (uint32_t i = 0; i < TILES; i++)
		EXPECT_EQ(i % SMS, history.assignments[i].sm);
}

TEST(blocks_cut_by_the_edge_are_handed_out_once)
{
	LAB(lab, "");

	/* 5x3 raster tiles: a block without its last row, and one column of another. */
	lab_pass(lab, 4 * 64 + 1, 2 * 64 + 1, 1);
	lab_begin(lab);
	lab_end(lab);
	EXPECT_EQ(2, COUNT(lab, cache_tiles));
	for (uint32_t sm = 0; sm < SMS; sm++)
		EXPECT_EQ((sm < 4 ? 2 : 1) * (sm % 4 ? 1 : 2), SM_COUNT(lab, sm, tiles));
}

TEST_HARNESS_MAIN
