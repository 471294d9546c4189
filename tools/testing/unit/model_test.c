// SPDX-License-Identifier: MIT
/* The model as a whole: its traffic, its state between jobs, and what must never move a counter. */
#include <kselftest_harness.h>

#include "lab.h"

#define LINE 64

static void copy_bytes(struct lab *lab, uint32_t from, uint32_t to, uint32_t size)
{
	EMIT(lab->rig, copy, .src.surface = { from, size, VTILE_FORMAT_R8_UINT },
	     .dst.surface = { to, size, VTILE_FORMAT_R8_UINT }, .width = size, .height = 1,
	     .samples = 1);
	lab_run(lab);
}

TEST(the_L2_lasts_until_it_is_invalidated_or_a_job_fails)
{
	LAB(lab, "");
	uint32_t from = rig_alloc(lab->rig, NULL, 20 * LINE), to = from + 10 * LINE;

	copy_bytes(lab, from, to, 10 * LINE);
	EXPECT_EQ(10, COUNT(lab, dram_reads));
	EXPECT_EQ(20, COUNT(lab, l2_shared_misses));
	/* Ten transactions of 64 + 16 bytes at 16 bytes a cycle, and both latencies. */
	EXPECT_EQ(50 + 120 + 24, COUNT(lab, cycles));

	copy_bytes(lab, from, to, 10 * LINE);
	EXPECT_EQ(20, COUNT(lab, l2_shared_hits));

	/* The last two lines of the source, and the first of the destination. */
	EMIT(lab->rig, invalidate, to - LINE - 1, LINE + 2);
	copy_bytes(lab, from, to, 10 * LINE);
	EXPECT_EQ(2, COUNT(lab, dram_reads));
	EXPECT_EQ(1, COUNT(lab, l2_shared_discards));

	EMIT(lab->rig, fill, .address = 0, .size = LINE);
	ASSERT_NE(VTILE_FAULT_NONE, rig_run(lab->rig));
	copy_bytes(lab, from, to, 10 * LINE);
	EXPECT_EQ(20, COUNT(lab, l2_shared_misses));
}

TEST(contexts_share_no_state)
{
	LAB(lab, "");
	struct vt_context *first = lab->rig->context;
	uint32_t from = rig_alloc(lab->rig, NULL, 2 * LINE);

	copy_bytes(lab, from, from + LINE, LINE);
	lab->rig->context = vt_context_create(lab->rig->engine);
	copy_bytes(lab, from, from + LINE, LINE);
	EXPECT_EQ(0, COUNT(lab, l2_shared_hits));

	vt_context_destroy(lab->rig->context);
	lab->rig->context = first;
	copy_bytes(lab, from, from + LINE, LINE);
	EXPECT_EQ(2, COUNT(lab, l2_shared_hits));
}

TEST(a_full_shared_portion_spills_its_dirty_lines)
{
	LAB(lab, "l2-size=16K");

	EMIT(lab->rig, fill, .address = rig_alloc(lab->rig, NULL, 1000 * LINE),
	     .size = 1000 * LINE);
	lab_run(lab);
	EXPECT_EQ(1000 - 128, COUNT(lab, l2_shared_spills));
	EXPECT_EQ((1000 - 128) * LINE, COUNT(lab, dram_copy_bytes));
	EXPECT_EQ(0, COUNT(lab, dram_reads));
}

TEST(geometry_reads_its_buffers_and_tiles_read_their_bins)
{
	TRACED_LAB(lab, "");
	uint16_t indices[3 * 20];
	uint32_t primitive_reads = 0;

	for (size_t i = 0; i < ARRAY_SIZE(indices); i++)
		indices[i] = i % 3;
	lab_pass(lab, 128, 64, 1);
	lab_begin(lab);
	EMIT(lab->rig, draw, .index_size = 2, .count = ARRAY_SIZE(indices), .instances = 1,
	     .indices = rig_alloc(lab->rig, indices, sizeof(indices)));
	lab_end(lab);

	EXPECT_EQ(2 * LINE, COUNT(lab, dram_index_bytes));
	EXPECT_EQ(LINE, COUNT(lab, dram_vertex_bytes));

	/* Blocks of 16 and 4 triangles, of two lines and one, over two tiles. */
	EXPECT_EQ(2 * 2, COUNT(lab, bin_entries));
	for (const char *at = lab_records(lab, "read"); (at = strstr(at, "primitive hit")); at++)
		primitive_reads++;
	EXPECT_EQ(2 * 3, primitive_reads);
	EXPECT_EQ(3 + 2, COUNT(lab, l2_shared_discards));

	/* Only the last of the opaque layers is shaded, by a shader of one instruction. */
	EXPECT_EQ(128 * 64, COUNT(lab, fragments));
	EXPECT_EQ(128 * 64 / 4, COUNT(lab, quads));
	EXPECT_EQ(128 * 64 / 4 + 4, COUNT(lab, instructions));
}

TEST(a_pass_waits_for_each_stage_in_turn)
{
	LAB(lab, "");
	/* A line takes (64 + 16) / 16 cycles of the bus, and a read both latencies. */
	const uint32_t bus = 5, read = bus + 120 + 24, gpc = 256, start = 64 + 1, test = 1;

	lab_pass(lab, 4, 4, 1)->load = VTILE_LOAD_MEMORY;
	lab_begin(lab);
	lab_draw(lab, 0, 0, 4, 4, 1);
	lab_end(lab);

	/* The vertices, the tile's start, its one block, the target's line, and its store. */
	EXPECT_EQ(read, COUNT(lab, geometry_cycles));
	EXPECT_EQ(read + gpc + start + test + read + bus, COUNT(lab, cycles));
	EXPECT_EQ(bus, SM_COUNT(lab, 0, idle_cycles));
}

#define ONE_OF(seed, ...)    \
	((const uint32_t[]){ \
		__VA_ARGS__ })[rig_random(seed, ARRAY_SIZE(((uint32_t[]){ __VA_ARGS__ })))]

static void random_settings(char *text, size_t size, uint64_t seed, const char *host)
{
	static const char *const indexes[] = { "xor", "add", "concat", "address" };
	static const char *const allocators[] = { "adaptive", "spatial", "balance", "round-robin" };
	uint32_t gpcs = ONE_OF(&seed, 1, 2, 3), l2_size = ONE_OF(&seed, 16, 50, 1024);
	uint32_t l2_ways = ONE_OF(&seed, 1, 3, 8, 32), step = ONE_OF(&seed, 1, 7, 64, 64);
	uint32_t texel_size = ONE_OF(&seed, 2, 16, 64), ways = ONE_OF(&seed, 1, 4, 8);
	uint32_t banks = ONE_OF(&seed, 1, 2, 4, 4, 8, 16), index = ONE_OF(&seed, 0, 0, 1, 2, 3);

	snprintf(text, size,
		 "gpcs=%u,l2-size=%uK,l2-ways=%u,step-size=%u,texel-size=%uK,texel-ways=%u,"
		 "texel-banks=%u,texel-index=%s,allocator=%s,%s",
		 gpcs, l2_size, l2_ways, step, texel_size, ways, banks, indexes[index],
		 allocators[rig_random(&seed, 4)], host);
}

static void random_triangles(struct lab *lab, uint64_t *seed)
{
	float positions[3 * 40][4], coordinates[3 * 40][4];
	float centre[3];

	for (size_t i = 0; i < ARRAY_SIZE(positions); i++) {
		size_t scale = i / 3 % 8;

		for (size_t axis = 0; axis < 3; axis++) {
			if (i % 3 == 0)
				centre[axis] = (float)rig_random(seed, 200) / 100 - 1;
			positions[i][axis] = centre[axis] + (float)rig_random(seed, 100) / 100 -
					     0.5f;
			coordinates[i][axis] = positions[i][axis] * (float)scale / 2;
		}
		positions[i][3] = coordinates[i][3] = 1;
	}
	rig_attribute(lab->rig, 0, positions, ARRAY_SIZE(positions));
	rig_attribute(lab->rig, 1, coordinates, ARRAY_SIZE(coordinates));
	EMIT(lab->rig, draw, .count = ARRAY_SIZE(positions), .instances = 1);
}

/* Opaque, cut-out and blended triangles, which sample two textures at many scales. */
static void random_scene(struct lab *lab, uint64_t seed)
{
#define SAMPLES                                                                 \
	".fragment; mov r4..5, in0.xy; sample r0, t0, r4; flt r9, in0.z, 0.2\n" \
	"if r9; sample r12, t1, r4; fadd r0, r0, r12; endif; fadd out0.x, r0, in0.x\n"
	uint32_t width = ONE_OF(&seed, 61, 96, 128, 150), height = 50 + rig_random(&seed, 100);
	uint32_t samples = ONE_OF(&seed, 1, 4), columns, rows;
	struct vtile_attachment *color = lab_pass(lab, width, height, samples);

	color->surface = lab_surface(lab, VTILE_FORMAT_R16_FLOAT, rig_random(&seed, 2), samples);
	color->load = rig_random(&seed, VTILE_LOAD_COUNT);
	if (samples > 1)
		color->resolve = lab_surface(lab, VTILE_FORMAT_R16_FLOAT, VTILE_LAYOUT_LINEAR, 1);
	lab_depth(lab);
	vt_settings_tile_grid(&lab->rig->settings, &columns, &rows);
	columns *= ONE_OF(&seed, 4, 12, 64);
	lab_cache_tile(lab, columns, rows * ONE_OF(&seed, 4, 20, 32));

	lab_begin(lab);
	lab_texture(lab, 0, VTILE_FORMAT_RGBA8_UNORM, rig_random(&seed, 2), 128);
	lab_texture(lab, 1,
		    ONE_OF(&seed, VTILE_FORMAT_R8_UNORM, VTILE_FORMAT_RGBA16_FLOAT,
			   VTILE_FORMAT_RGBA32_FLOAT),
		    VTILE_LAYOUT_TILED, 50);
	rig_shader(lab->rig, ".vertex; mov position, in0; mov out0, in1");
	rig_shader(lab->rig, SAMPLES);
	random_triangles(lab, &seed);
	rig_shader(lab->rig, SAMPLES "flt r9, r0, in0.y; discard r9");
	random_triangles(lab, &seed);
	lab_add_colors(lab);
	random_triangles(lab, &seed);
	lab_end(lab);
}

static void expect_conservation(struct __test_metadata *_metadata, const struct lab *lab)
{
	uint32_t sms = lab->rig->settings.gpcs * lab->rig->settings.sms_per_gpc;

	EXPECT_GT(COUNT(lab, texel_hits), 0);
	EXPECT_EQ(COUNT(lab, texel_lookups), COUNT(lab, texel_hits) + COUNT(lab, texel_misses));
	EXPECT_EQ(COUNT(lab, l2_shared_requests),
		  COUNT(lab, l2_shared_hits) + COUNT(lab, l2_shared_misses));
	EXPECT_EQ(COUNT(lab, dram_reads), COUNT(lab, l2_shared_loads) + COUNT(lab, l2_tile_loads) -
						  COUNT(lab, merged_adjacent));
	EXPECT_EQ(COUNT(lab, uncompressed_bytes),
		  LINE * (COUNT(lab, l2_tile_spills) + COUNT(lab, l2_tile_writebacks)));
	EXPECT_EQ(COUNT(lab, raster_tiles), COUNT(lab, tiles_spatial) + COUNT(lab, tiles_balanced) +
						    COUNT(lab, tiles_round_robin));
	for (uint32_t sm = 0; sm < sms; sm++)
		EXPECT_LE(SM_COUNT(lab, sm, busy_cycles) + SM_COUNT(lab, sm, stall_cycles),
			  COUNT(lab, cycles));
	EXPECT_GE(COUNT(lab, cycles) * lab->rig->settings.dram_bandwidth,
		  COUNT(lab, dram_read_bytes) + COUNT(lab, dram_write_bytes));
}

FIXTURE(random){};
FIXTURE_SETUP(random)
{
}

FIXTURE_TEARDOWN(random)
{
}

/* With a trace no lookup takes a short cut, so this checks those too. */
TEST_F_TIMEOUT(random, counters_depend_on_neither_the_host_nor_the_trace, 300)
{
	static const char *const hosts[] = { "threads=2", "threads=7,simd=baseline" };
	char settings[512];

	for (uint64_t seed = 1; seed <= 12; seed++) {
		random_settings(settings, sizeof(settings), seed, "threads=1");
		TRACED_LAB(traced, settings);

		random_scene(traced, ~seed);
		expect_conservation(_metadata, traced);

		random_settings(settings, sizeof(settings), seed, hosts[seed % 2]);
		LAB(lab, settings);

		random_scene(lab, ~seed);
		for (uint32_t slot = 0; slot < VTILE_MAX_COUNTER_SLOTS; slot++) {
			EXPECT_EQ(traced->rig->result.counters[slot],
				  lab->rig->result.counters[slot])
			TH_LOG("slot %u with %s", slot, settings);
		}
	}
}

TEST(equal_jobs_give_equal_traces)
{
	TRACED_LAB(one, "threads=1");
	TRACED_LAB(seven, "threads=7,simd=baseline");

	random_scene(one, 1);
	random_scene(seven, 1);
	EXPECT_EQ(0, strcmp(one->trace, seven->trace));
	EXPECT_STREQ("1\n", lab_records(one, "vtile-trace"));
	EXPECT_STREQ("ok\n", lab_records(one, "end"));
}

TEST(a_trace_that_cannot_be_written_is_refused)
{
	struct vt_settings settings;
	char error[VT_ERROR_SIZE];

	vt_settings_init(&settings);
	ASSERT_TRUE(vt_settings_set(&settings, "trace", "/dev/full", error));
	EXPECT_EQ(NULL, vt_engine_create(&settings, getenv("SHADER_COMPILER"), error));
	EXPECT_STREQ("trace: cannot write '/dev/full': No space left on device", error);
	vt_settings_finish(&settings);
}

TEST_HARNESS_MAIN
