// SPDX-License-Identifier: MIT
/* Claims A1 to A6: the driver's sizing of cache tiles, as the device then uses them. */

#include "selftest.h"

#define WIDTH 1000
#define HEIGHT 700

/* The two counts of a job that had no effect on the size, kept it, or changed it. */
enum rebind {
	UNCHANGED,
	KEPT,
	RESIZED
};

/* The surfaces that tests bind, each in a buffer of its own. */
enum surface {
	END,
	COLOR,
	COLOR_TOO,
	WIDE,
	WIDEST,
	DEPTH,
	STENCIL,
	SURFACES
};

static const uint32_t formats[SURFACES] = {
	[COLOR] = VTILE_FORMAT_RGBA8_UNORM, [COLOR_TOO] = VTILE_FORMAT_RGBA8_UNORM,
	[WIDE] = VTILE_FORMAT_RGBA16_FLOAT, [WIDEST] = VTILE_FORMAT_RGBA32_FLOAT,
	[DEPTH] = VTILE_FORMAT_Z32_FLOAT,   [STENCIL] = VTILE_FORMAT_S8_UINT,
};

FIXTURE(tiling)
{
	struct client client;
	struct bo buffers[SURFACES];
	struct job job;
};

FIXTURE_SETUP(tiling)
{
	self->client = client_open();
	job_init(&self->job, &self->client);
	for (int i = COLOR; i < SURFACES; i++)
		self->buffers[i] = bo_create(&self->client, PAGE);
}

FIXTURE_TEARDOWN(tiling)
{
	close(self->client.fd);
}

static enum rebind run(struct job *job)
{
	struct counters counters;

	MUST(!job_run(job));
	counters = job_counters(job);
	return COUNTER(counters, resizes) * RESIZED + COUNTER(counters, resizes_skipped) * KEPT;
}

static enum rebind bind_surfaces(FIXTURE_DATA(tiling) * self, uint32_t samples,
				 const enum surface *surface)
{
	self->job.args.buffers.count = 0;
	self->job.args.targets.count = 0;
	for (; *surface != END; surface++)
		job_target(&self->job, &self->buffers[*surface], formats[*surface], samples);
	return run(&self->job);
}

/* Runs an empty job with these targets. */
#define BIND(samples, ...) bind_surfaces(self, samples, (enum surface[]){ __VA_ARGS__, END })

static struct tiling current(const struct job *job)
{
	return get_tiling(job->client, job->args.ctx);
}

static uint64_t area(struct tiling tiling)
{
	return FIELD(tiling, cache_tile_width) * FIELD(tiling, cache_tile_height);
}

/* The claim's formula, for @bytes in each of @samples. */
static uint64_t budget_pixels(struct tiling tiling, uint64_t bytes, uint64_t samples)
{
	return FIELD(tiling, budget) * 100 * 100 /
	       (bytes * samples * FIELD(tiling, surface_factor) * FIELD(tiling, aa_factor));
}

static void expect_size(struct __test_metadata *_metadata, const struct job *job, uint64_t bytes,
			uint64_t samples)
{
	struct tiling tiling = current(job);
	uint64_t pixels = budget_pixels(tiling, bytes, samples);

	EXPECT_EQ(bytes, FIELD(tiling, bytes_per_pixel));
	EXPECT_EQ(samples, FIELD(tiling, samples));
	EXPECT_EQ(pixels, FIELD(tiling, budget_pixels));
	EXPECT_LE(area(tiling), pixels);
	EXPECT_GE(area(tiling) * 100, pixels * 70);
	EXPECT_LE(FIELD(tiling, cache_tile_width), 2 * FIELD(tiling, cache_tile_height));
	EXPECT_LE(FIELD(tiling, cache_tile_height), 2 * FIELD(tiling, cache_tile_width));
}

#define EXPECT_SIZE(bytes, samples) expect_size(_metadata, &self->job, bytes, samples)

static uint64_t tiles_on_screen(uint64_t width, uint64_t height)
{
	return ((WIDTH + width - 1) / width) * ((HEIGHT + height - 1) / height);
}

/* Runs a job_paint() of the whole screen, and checks that the device used the driver's tiles. */
static struct counters paint(struct __test_metadata *_metadata, struct job *job, struct bo *image)
{
	struct counters counters;
	struct tiling t;

	memset(image->words, 0, image->size);
	run(job);
	counters = job_counters(job);
	t = current(job);
	EXPECT_EQ(WIDTH * HEIGHT, bo_count(image, RED));
	EXPECT_EQ(tiles_on_screen(FIELD(t, cache_tile_width), FIELD(t, cache_tile_height)),
		  COUNTER(counters, cache_tiles));
	EXPECT_EQ(tiles_on_screen(FIELD(t, raster_tile_width), FIELD(t, raster_tile_height)),
		  COUNTER(counters, raster_tiles));
	return counters;
}

TEST_F(tiling, A1a_a_cache_tile_is_raster_tiles_that_every_sm_shares)
{
	uint64_t sms = get_param(&self->client, DRM_VTILE_PARAM_GPCS) *
		       get_param(&self->client, DRM_VTILE_PARAM_SMS_PER_GPC);
	struct bo image = job_paint(&self->job, WIDTH, HEIGHT);
	struct counters counters = paint(_metadata, &self->job, &image);
	struct tiling t = current(&self->job);
	uint64_t raster_area = FIELD(t, raster_tile_width) * FIELD(t, raster_tile_height);
	uint64_t tiles = 0;

	EXPECT_EQ(0, FIELD(t, cache_tile_width) % FIELD(t, raster_tile_width));
	EXPECT_EQ(0, FIELD(t, cache_tile_height) % FIELD(t, raster_tile_height));
	EXPECT_EQ(0, FIELD(t, raster_tile_width) % 4);
	EXPECT_EQ(0, FIELD(t, raster_tile_height) % 4);
	/* A pair of SMs takes a group of four. */
	EXPECT_EQ(2 * sms * raster_area, area(t));

	for (uint32_t sm = 0; sm < sms; sm++) {
		EXPECT_GT(counters.values[VTILE_SM_SLOT(sm, VTILE_SM_COUNTER_tiles)], 0);
		tiles += counters.values[VTILE_SM_SLOT(sm, VTILE_SM_COUNTER_tiles)];
	}
	EXPECT_EQ(COUNTER(counters, raster_tiles), tiles);
}

TEST_F(tiling, A1b_same_set)
{
	EXPECT_EQ(RESIZED, BIND(1, COLOR, DEPTH));
	EXPECT_EQ(UNCHANGED, BIND(1, COLOR, DEPTH));
	EXPECT_SIZE(8, 1);
}

TEST_F(tiling, A1b_subset)
{
	BIND(1, COLOR, WIDEST, DEPTH);
	EXPECT_EQ(KEPT, BIND(1, COLOR, DEPTH));
	EXPECT_EQ(KEPT, BIND(1, DEPTH));
	EXPECT_SIZE(24, 1);
}

TEST_F(tiling, A1b_superset)
{
	BIND(1, COLOR);
	EXPECT_EQ(RESIZED, BIND(1, COLOR, WIDE));
	EXPECT_SIZE(12, 1);
}

/* The comparison is with the previous set, not with the one that was last sized. */
TEST_F(tiling, A1b_superset_of_a_subset)
{
	BIND(1, COLOR, WIDEST, DEPTH);
	BIND(1, COLOR);
	EXPECT_EQ(RESIZED, BIND(1, COLOR, DEPTH));
	EXPECT_SIZE(8, 1);
}

TEST_F(tiling, A1b_disjoint_set)
{
	BIND(1, COLOR, WIDEST);
	EXPECT_EQ(RESIZED, BIND(1, COLOR_TOO));
	EXPECT_SIZE(4, 1);
}

TEST_F(tiling, A1b_overlapping_set)
{
	BIND(1, COLOR, WIDEST, DEPTH);
	EXPECT_EQ(RESIZED, BIND(1, COLOR, STENCIL));
	EXPECT_SIZE(5, 1);
}

TEST_F(tiling, A1b_swapped_slots)
{
	BIND(1, COLOR, WIDE, WIDEST);
	EXPECT_EQ(UNCHANGED, BIND(1, WIDEST, COLOR, WIDE));
	EXPECT_EQ(KEPT, BIND(1, WIDE, COLOR));
	EXPECT_SIZE(28, 1);
}

TEST_F(tiling, A1b_same_buffer_imported_again)
{
	struct bo *color = &self->buffers[COLOR];
	struct drm_prime_handle prime = { .handle = color->handle };
	uint32_t address = color->address;

	BIND(1, COLOR);
	ASSERT_EQ(0, call(self->client.fd, DRM_IOCTL_PRIME_HANDLE_TO_FD, &prime));
	bo_close(&self->client, color);
	ASSERT_EQ(0, call(self->client.fd, DRM_IOCTL_PRIME_FD_TO_HANDLE, &prime));
	color->handle = prime.handle;
	ASSERT_EQ(0, bo_bind(&self->client, color, address, 0));

	EXPECT_EQ(UNCHANGED, BIND(1, COLOR));
}

TEST_F(tiling, A1b_reused_handle)
{
	struct bo old = self->buffers[COLOR];

	BIND(1, COLOR, WIDEST);
	bo_close(&self->client, &old);
	self->buffers[COLOR] = bo_create_unbound(&self->client, PAGE);
	ASSERT_EQ(old.handle, self->buffers[COLOR].handle);
	ASSERT_EQ(0, bo_bind(&self->client, &self->buffers[COLOR], old.address, 0));

	EXPECT_EQ(RESIZED, BIND(1, COLOR));
	EXPECT_SIZE(4, 1);
}

TEST_F(tiling, A1b_changed_sample_count)
{
	BIND(1, COLOR, DEPTH);
	EXPECT_EQ(RESIZED, BIND(4, COLOR, DEPTH));
	EXPECT_SIZE(8, 4);
	EXPECT_EQ(RESIZED, BIND(1, COLOR));
	EXPECT_SIZE(4, 1);
}

TEST_F(tiling, A1b_changed_offset_or_format)
{
	BIND(1, COLOR);
	self->job.targets[0].offset = 64;
	EXPECT_EQ(RESIZED, run(&self->job));
	self->job.targets[0].format = VTILE_FORMAT_RGBA16_FLOAT;
	EXPECT_EQ(RESIZED, run(&self->job));
	EXPECT_SIZE(8, 1);
}

TEST_F(tiling, A1b_a_job_without_targets_leaves_them_bound)
{
	BIND(1, COLOR, WIDEST);
	EXPECT_EQ(UNCHANGED, BIND(1, END));
	EXPECT_EQ(KEPT, BIND(1, COLOR));
	EXPECT_SIZE(20, 1);
}

TEST_F(tiling, A1b_two_contexts_interleaved)
{
	uint32_t first = self->client.ctx;
	uint32_t second = ctx_create(&self->client, DRM_VTILE_PRIORITY_NORMAL);

	BIND(1, COLOR, WIDEST);
	self->job.args.ctx = second;
	EXPECT_EQ(RESIZED, BIND(1, COLOR));
	self->job.args.ctx = first;
	EXPECT_EQ(KEPT, BIND(1, WIDEST));
	EXPECT_SIZE(20, 1);
	self->job.args.ctx = second;
	EXPECT_EQ(UNCHANGED, BIND(1, COLOR));
	EXPECT_SIZE(4, 1);
}

TEST_F(tiling, A1c_the_size_follows_the_compressed_bytes_of_all_targets)
{
	BIND(1, COLOR);
	EXPECT_SIZE(4, 1);
	BIND(1, COLOR, DEPTH, STENCIL);
	EXPECT_SIZE(4 + 4 + 1, 1);
	BIND(1, COLOR, COLOR_TOO, WIDE, WIDEST, DEPTH, STENCIL);
	EXPECT_SIZE(4 + 4 + 8 + 16 + 4 + 1, 1);
	EXPECT_EQ(6, FIELD(current(&self->job), targets));
	EXPECT_LT(FIELD(current(&self->job), surface_factor), 100);
}

/* Halving the budget halves the area only if at least one of the two tiles is oblong. */
TEST_F(tiling, A2_a_cache_tile_need_not_be_square)
{
	unsigned int oblong = 0;

	for (enum surface surface = COLOR_TOO; surface <= WIDEST; surface++) {
		struct tiling t;

		BIND(1, surface);
		EXPECT_SIZE(vtile_format_info(formats[surface])->bytes, 1);
		t = current(&self->job);
		oblong += FIELD(t, cache_tile_width) != FIELD(t, cache_tile_height);
	}
	EXPECT_GT(oblong, 0);
}

/* Noise does not compress, so the tile is sized for enough more bytes to make up for the factor. */
TEST_F(tiling, A3_a_cache_tile_stays_in_the_l2_until_it_is_stored)
{
	static const char noise[] = ".fragment; fmul r0, frag_x, 12.9898;"
				    "fma r0, frag_y, 78.233, r0; fract out0, r0";
	const struct vtile_blend_equation add = { .src = VTILE_FACTOR_ONE,
						  .dst = VTILE_FACTOR_ONE };
	struct counters counters;

	job_begin_pass(&self->job, WIDTH, HEIGHT, 0);
	job_draw(&self->job, (struct vertex[]){ { .x = -1, -1 }, { .x = 3, -1 }, { .x = -1, 3 } },
		 3);
	job_shader(&self->job, VTILE_STAGE_FRAGMENT, noise);
	EMIT(&self->job, BLEND, blend, .target[0] = { .enable = 1, .color = add, .alpha = add });
	EMIT(&self->job, DRAW, draw, .count = 3, .instances = 1);
	EMIT(&self->job, END_PASS, end_pass, 0);
	job_target(&self->job, &self->buffers[WIDEST], formats[WIDEST], 1);
	run(&self->job);

	counters = job_counters(&self->job);
	EXPECT_EQ(0, COUNTER(counters, l2_tile_evictions));
	EXPECT_EQ(0, COUNTER(counters, dram_load_bytes));
	/* Each line enters for the first draw, and is still there for the second to blend with. */
	EXPECT_GT(COUNTER(counters, l2_tile_misses), 0);
	EXPECT_GE(COUNTER(counters, l2_tile_hits), COUNTER(counters, l2_tile_misses));
}

TEST_F(tiling, A4_a_cache_tile_takes_at_most_the_first_portion)
{
	uint64_t portion = get_param(&self->client, DRM_VTILE_PARAM_L2_TILE_PORTION);

	EXPECT_LT(portion, get_param(&self->client, DRM_VTILE_PARAM_L2_SIZE));
	for (enum surface surface = COLOR; surface < SURFACES; surface++) {
		uint64_t bytes = vtile_format_info(formats[surface])->bytes;
		struct tiling t;

		BIND(1, surface);
		t = current(&self->job);
		EXPECT_LE(FIELD(t, budget), portion);
		EXPECT_LE(area(t) * bytes * FIELD(t, surface_factor), portion * 100);
	}
}

TEST_F(tiling, A5_the_anti_aliasing_mode_has_its_own_factor)
{
	struct tiling same_bytes, multisampled;

	BIND(1, WIDEST);
	same_bytes = current(&self->job);
	BIND(4, COLOR);
	multisampled = current(&self->job);

	EXPECT_SIZE(4, 4);
	EXPECT_EQ(100, FIELD(same_bytes, aa_factor));
	EXPECT_LT(FIELD(multisampled, aa_factor), 100);
	EXPECT_GT(area(multisampled), area(same_bytes));
}

/* The device gets the same packets twice. Only the driver hears of the second target. */
TEST_F(tiling, A6_the_driver_does_the_sizing)
{
	struct bo image = job_paint(&self->job, WIDTH, HEIGHT);
	uint64_t large = COUNTER(paint(_metadata, &self->job, &image), cache_tiles);

	job_target(&self->job, &self->buffers[WIDEST], formats[WIDEST], 1);
	EXPECT_GT(COUNTER(paint(_metadata, &self->job, &image), cache_tiles), large);
	EXPECT_SIZE(20, 1);
}

TEST_F(tiling, debugfs_shows_the_last_sizing)
{
#define FIELD_NAME(name, ...) #name,
	static const char *const names[] = { VTILE_TILING_FIELDS(FIELD_NAME) };
	struct tiling sized;

	BIND(4, COLOR, DEPTH);
	sized = current(&self->job);
	BIND(4, COLOR);
	ctx_create(&self->client, DRM_VTILE_PRIORITY_NORMAL);
	for (int i = 0; i < VTILE_TILING_COUNT; i++)
		EXPECT_EQ(sized.values[i], text_value(read_text(DEBUGFS "tiling"), names[i]));
}

TEST_HARNESS_MAIN
