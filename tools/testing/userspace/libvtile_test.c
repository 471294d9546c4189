// SPDX-License-Identifier: MIT
#include <fcntl.h>
#include <xf86drm.h>

#include <kselftest_harness.h>

#include <vtile/vtile.h>

#define MIB (1u << 20)

FIXTURE(gpu)
{
	struct vtile_device *device;
	struct vtile_context *context;
	struct vtile_job *job;
};

FIXTURE_SETUP(gpu)
{
	self->device = vtile_device_open();
	ASSERT_NE(self->device, NULL) TH_LOG("%s", vtile_error());
	self->context = vtile_context_create(self->device, DRM_VTILE_PRIORITY_NORMAL);
	ASSERT_NE(self->context, NULL);
	self->job = vtile_job_create(self->context);
	ASSERT_NE(self->job, NULL);
}

FIXTURE_TEARDOWN(gpu)
{
	vtile_job_destroy(self->job);
	vtile_context_destroy(self->context);
	vtile_device_destroy(self->device);
}

static void fill(struct vtile_job *job, struct vtile_bo *bo, uint32_t word, uint32_t value)
{
	VTILE_EMIT(job, fill, .address = vtile_job_use(job, bo, VTILE_WRITE) + 4 * word, .size = 4,
		   .pattern = { value });
}

static bool error_has(const char *text)
{
	return strstr(vtile_error(), text);
}

TEST(other_files_are_refused)
{
	int fd = open("/dev/null", O_RDWR);

	EXPECT_EQ(vtile_device_create(fd), NULL);
	EXPECT_TRUE(error_has("not a vtile device"));
	close(fd);
}

TEST_F(gpu, command_buffers_grow_and_are_reused)
{
	const uint32_t jobs = 3 * VTILE_JOBS_IN_FLIGHT, step = 20;
	struct vtile_bo *bo = vtile_bo_create(self->device, MIB, NULL);
	const uint32_t *words;
	uint32_t count = 0;

	for (uint32_t job = 1; job <= jobs; job++) {
		for (uint32_t i = 0; i < job * step; i++, count++)
			fill(self->job, bo, count, ~count);
		ASSERT_EQ(vtile_job_submit(self->job,
					   "a label that is longer than the driver keeps", 0),
			  job);
	}
	words = vtile_bo_map(bo, VTILE_READ);
	for (uint32_t i = 0; i < count; i++) {
		ASSERT_EQ(words[i], ~i);
	}
	EXPECT_EQ(words[count], 0);
	vtile_bo_destroy(bo);
}

TEST_F(gpu, buffers_never_overlap_as_addresses_wrap)
{
	struct vtile_bo *bos[8] = { 0 };
	uint32_t previous = 0, wraps = 0;

	srand48(1);
	for (int i = 0; i < 600; i++) {
		size_t slot = lrand48() % ARRAY_SIZE(bos);
		struct vtile_bo *bo;

		vtile_bo_destroy(bos[slot]);
		bos[slot] = bo = vtile_bo_create(self->device, 1 + lrand48() % (16 * MIB), NULL);
		ASSERT_NE(bo, NULL) TH_LOG("%s", vtile_error());
		for (size_t j = 0; j < ARRAY_SIZE(bos); j++) {
			ASSERT_TRUE(j == slot || !bos[j] ||
				    (bo->address - bos[j]->address >= bos[j]->size &&
				     bos[j]->address - bo->address >= bo->size));
		}
		wraps += bo->address < previous;
		previous = bo->address;
	}
	EXPECT_EQ(wraps, 1);
	for (size_t j = 0; j < ARRAY_SIZE(bos); j++)
		vtile_bo_destroy(bos[j]);
}

TEST_F(gpu, an_address_is_reused_even_if_a_job_still_holds_it)
{
	const uint32_t size = 16 * MIB;
	struct vtile_bo *bo = vtile_bo_create(self->device, size, NULL);
	uint64_t address = bo->address, end;

	ASSERT_EQ(vtile_device_param(self->device, DRM_VTILE_PARAM_VA_END, &end), 0);
	for (uint64_t next = address + size; next + size <= end; next += size)
		vtile_bo_destroy(vtile_bo_create(self->device, size, NULL));
	for (int i = 0; i < 4; i++)
		VTILE_EMIT(self->job, fill, .address = vtile_job_use(self->job, bo, VTILE_WRITE),
			   .size = size, .pattern = { 1 });
	ASSERT_EQ(vtile_job_submit(self->job, "slow", 0), 1);
	vtile_bo_destroy(bo);

	bo = vtile_bo_create(self->device, size, NULL);
	ASSERT_NE(bo, NULL) TH_LOG("%s", vtile_error());
	EXPECT_EQ(bo->address, address);
	EXPECT_EQ(vtile_context_wait(self->context, 1, 0), 0);
	EXPECT_EQ(*(uint32_t *)vtile_bo_map(bo, VTILE_READ), 0);
	vtile_bo_destroy(bo);
}

TEST_F(gpu, a_fault_is_named_once_and_the_context_goes_on)
{
	struct vtile_bo *bo = vtile_bo_create(self->device, 4, NULL);

	VTILE_EMIT(self->job, fill, .address = 0x70000000, .size = 4);
	ASSERT_EQ(vtile_job_submit(self->job, "stray", 0), 1);
	EXPECT_EQ(vtile_context_wait(self->context, 1, VTILE_FOREVER), -EIO);
	EXPECT_TRUE(error_has("job 1 at address 0x70000000: write to an unmapped"));

	fill(self->job, bo, 0, 7);
	ASSERT_EQ(vtile_job_submit(self->job, "good", 0), 2);
	EXPECT_EQ(vtile_context_wait(self->context, 0, VTILE_FOREVER), 0);
	EXPECT_EQ(*(uint32_t *)vtile_bo_map(bo, VTILE_READ), 7);
	EXPECT_EQ(vtile_context_wait(self->context, 3, VTILE_FOREVER), -EINVAL);
	vtile_bo_destroy(bo);
}

TEST_F(gpu, a_job_waits_for_another_context)
{
	struct vtile_context *other = vtile_context_create(self->device, DRM_VTILE_PRIORITY_LOW);
	struct vtile_bo *bo = vtile_bo_create(self->device, 16 * MIB, NULL);
	struct vtile_job *slow = vtile_job_create(other);

	vtile_job_wait_for(self->job, vtile_context_syncobj(other), 1);
	EXPECT_EQ(vtile_job_submit(self->job, "too early", 0), -EINVAL);

	VTILE_EMIT(slow, fill, .address = vtile_job_use(slow, bo, VTILE_WRITE), .size = bo->size);
	ASSERT_EQ(vtile_job_submit(slow, "slow", 0), 1);
	vtile_job_wait_for(self->job, vtile_context_syncobj(other), 1);
	ASSERT_EQ(vtile_job_submit(self->job, "after", 0), 1);
	ASSERT_EQ(vtile_context_wait(self->context, 1, VTILE_FOREVER), 0);
	EXPECT_EQ(vtile_context_wait(other, 1, 0), 0);
	vtile_job_destroy(slow);
	vtile_context_destroy(other);
	vtile_bo_destroy(bo);
}

TEST_F(gpu, a_pass_tells_the_driver_its_targets)
{
	struct vtile_image color = { 64, 32, VTILE_FORMAT_RGBA32_FLOAT, .samples = 4 };
	struct vtile_image depth = { 64, 32, VTILE_FORMAT_Z32_FLOAT, VTILE_LAYOUT_TILED,
				     .samples = 4 };
	struct vtile_packet_begin_pass pass = { .width = 64, .height = 32, .samples = 4 };
	uint64_t tiling[VTILE_TILING_COUNT];

	ASSERT_EQ(vtile_image_create(self->device, &color), 0);
	ASSERT_EQ(vtile_image_create(self->device, &depth), 0);
	pass.color[2].surface = vtile_image_surface(&color, 0);
	pass.depth.surface = vtile_image_surface(&depth, 0);
	vtile_job_begin_pass(self->job, &pass);
	VTILE_EMIT(self->job, end_pass, 0);
	ASSERT_EQ(vtile_job_submit(self->job, "pass", 0), 1);
	ASSERT_EQ(vtile_context_wait(self->context, 0, VTILE_FOREVER), 0);
	ASSERT_EQ(vtile_context_tiling(self->context, tiling), 0);
	EXPECT_EQ(tiling[VTILE_TILING_targets], 2);
	EXPECT_EQ(tiling[VTILE_TILING_bytes_per_pixel], 20);
	EXPECT_EQ(tiling[VTILE_TILING_samples], 4);

	vtile_job_begin_pass(self->job, &pass);
	vtile_job_begin_pass(self->job, &pass);
	EXPECT_EQ(vtile_job_submit(self->job, "two passes", 0), -EINVAL);
	EXPECT_TRUE(error_has("more than one pass"));

	vtile_bo_destroy(depth.bo);
	vtile_job_begin_pass(self->job, &pass);
	EXPECT_EQ(vtile_job_submit(self->job, "no depth", 0), -EINVAL);
	EXPECT_TRUE(error_has("in no buffer"));
	vtile_bo_destroy(color.bo);
}

/* Copies a page within @bo, and returns the bytes that this read from DRAM. */
static int64_t bytes_read_by_copy(struct vtile_context *context, struct vtile_job *job,
				  struct vtile_bo *bo)
{
	const uint32_t page = DRM_VTILE_PAGE_SIZE;
	uint32_t address = vtile_job_use(job, bo, VTILE_READ | VTILE_WRITE);
	struct vtile_counters counters;
	int64_t number;

	VTILE_EMIT(job, copy,
		   .src.surface = { address, page, VTILE_FORMAT_R8_UINT, VTILE_LAYOUT_LINEAR },
		   .dst.surface = { address + page, page, VTILE_FORMAT_R8_UINT,
				    VTILE_LAYOUT_LINEAR },
		   .width = page, .height = 1, .samples = 1);
	number = vtile_job_submit(job, "copy", 0);
	if (number < 0 || vtile_context_wait(context, number, VTILE_FOREVER) ||
	    vtile_context_counters(context, number, &counters))
		return -1;
	return counters.values[VTILE_COUNTER_dram_read_bytes];
}

TEST_F(gpu, only_cpu_writes_drop_a_buffer_from_the_l2)
{
	struct vtile_bo *bo = vtile_bo_create(self->device, 2 * DRM_VTILE_PAGE_SIZE, NULL);

	EXPECT_EQ(bytes_read_by_copy(self->context, self->job, bo), DRM_VTILE_PAGE_SIZE);
	vtile_bo_map(bo, VTILE_READ);
	EXPECT_EQ(bytes_read_by_copy(self->context, self->job, bo), 0);
	vtile_bo_map(bo, VTILE_WRITE);
	EXPECT_EQ(bytes_read_by_copy(self->context, self->job, bo), DRM_VTILE_PAGE_SIZE);
	vtile_bo_destroy(bo);
}

TEST_F(gpu, limits_are_explained)
{
	struct vtile_image wide = { VTILE_MAX_SIZE + 1, 1, .format = VTILE_FORMAT_R8_UNORM };
	struct vtile_image huge = { VTILE_MAX_SIZE, VTILE_MAX_SIZE,
				    .format = VTILE_FORMAT_RGBA32_FLOAT };
	struct vtile_packet_shader shader;

	EXPECT_EQ(vtile_image_create(self->device, &wide), -EINVAL);
	EXPECT_TRUE(error_has("16385x1"));
	EXPECT_EQ(vtile_image_create(self->device, &huge), -EINVAL);
	EXPECT_TRUE(error_has("16384x16384 image of 16 bytes a pixel does not fit"));
	EXPECT_EQ(vtile_shader_create(self->device, ".vertex\nfrob", &shader), NULL);
	EXPECT_TRUE(error_has("line 2"));

	for (size_t size = 0; size < VTILE_MAX_COMMANDS_SIZE;
	     size += sizeof(struct vtile_packet_texture))
		VTILE_EMIT(self->job, texture, 0);
	EXPECT_EQ(vtile_job_submit(self->job, "too long", 0), -E2BIG);
	EXPECT_EQ(vtile_job_submit(self->job, "empty", 0), 1);
}

TEST_HARNESS_MAIN
