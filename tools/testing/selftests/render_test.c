// SPDX-License-Identifier: MIT
/* What jobs leave in memory, and what happens when they fault. */

#include "selftest.h"

#define GREEN 0xff00ff00

FIXTURE(gpu)
{
	struct client client;
	struct job job;
};

FIXTURE_SETUP(gpu)
{
	self->client = client_open();
	job_init(&self->job, &self->client);
}

FIXTURE_TEARDOWN(gpu)
{
	close(self->client.fd);
}

TEST_F(gpu, buffers_start_zeroed_in_whole_pages)
{
	for (int i = 0; i < 2; i++) {
		struct bo bo = bo_create(&self->client, 3 * PAGE + 1);

		EXPECT_EQ(4 * PAGE, bo.size);
		EXPECT_EQ(bo.size / 4, bo_count(&bo, 0));
		memset(bo.words, 0xff, bo.size);
		bo_close(&self->client, &bo);
	}
}

TEST_F(gpu, a_fill_writes_its_range_only)
{
	struct bo bo = bo_create(&self->client, 3 * PAGE);

	job_use(&self->job, &bo, WRITES);
	job_fill(&self->job, bo.address + 16, 2 * PAGE, 7);
	ASSERT_EQ(0, job_run(&self->job));
	EXPECT_EQ(2 * PAGE / 4, bo_count(&bo, 7));
	EXPECT_EQ(0, bo.words[3]);
	EXPECT_EQ(7, bo.words[4]);
}

/* Large enough for huge pages and for several page tables. */
TEST_F(gpu, a_copy_keeps_every_page_in_its_place)
{
	struct bo from = bo_create(&self->client, (5 << 20) + PAGE);
	struct bo to = bo_create(&self->client, from.size);

	for (uint32_t i = 0; i < from.size / 4; i++)
		from.words[i] = i;
	job_use(&self->job, &from, READS);
	job_use(&self->job, &to, WRITES);
	job_copy(&self->job, to.address, from.address + 4, from.size - 4);
	ASSERT_EQ(0, job_run(&self->job));
	EXPECT_EQ(0, memcmp(to.words, from.words + 1, from.size - 4));
}

TEST_F(gpu, the_last_page_of_the_address_space_works)
{
	struct bo bo = bo_create_unbound(&self->client, PAGE);
	uint64_t end = get_param(&self->client, DRM_VTILE_PARAM_VA_END);

	ASSERT_EQ(0, bo_bind(&self->client, &bo, end - PAGE, 0));
	job_use(&self->job, &bo, WRITES);
	job_fill(&self->job, bo.address, PAGE, 7);
	ASSERT_EQ(0, job_run(&self->job));
	EXPECT_EQ(PAGE / 4, bo_count(&bo, 7));
}

TEST_F(gpu, a_clear_writes_every_pixel)
{
	struct bo image = job_begin_pass(&self->job, 501, 403, 0.2f);

	EMIT(&self->job, END_PASS, end_pass, 0);
	ASSERT_EQ(0, job_run(&self->job));
	EXPECT_EQ(501 * 403, bo_count(&image, 0x33333333));
	EXPECT_EQ(0, image.words[501 * 403]);
}

/* The long edge, x + y = 512.25, passes through no pixel's centre. */
TEST_F(gpu, a_triangle_covers_the_centres_inside_it)
{
	const float far = 512.25f / 256 - 1;
	const struct vertex corner[] = { { -1, -1, 0, { 0, 1, 0, 1 } },
					 { far, -1, 0, { 0, 1, 0, 1 } },
					 { -1, far, 0, { 0, 1, 0, 1 } } };
	struct bo image = job_begin_pass(&self->job, 512, 512, 0);

	job_draw(&self->job, corner, 3);
	EMIT(&self->job, END_PASS, end_pass, 0);
	ASSERT_EQ(0, job_run(&self->job));
	for (uint32_t y = 0; y < 512; y++) {
		for (uint32_t x = 0; x < 512; x++) {
			ASSERT_EQ(x + y < 512 ? GREEN : 0, image.words[y * 512 + x]);
		}
	}
}

TEST_F(gpu, colours_are_interpolated)
{
	const struct vertex ramp[] = { { -1, -1, 0, { 0, 0, 0, 1 } },
				       { 3, -1, 0, { 2, 0, 0, 1 } },
				       { -1, 3, 0, { 0, 2, 0, 1 } } };
	struct bo image = job_begin_pass(&self->job, 256, 256, 0);

	/* (x + 0.5) / 256 of 255 is within a half of x, and clearly so away from the edges. */
	job_draw(&self->job, ramp, 3);
	EMIT(&self->job, END_PASS, end_pass, 0);
	ASSERT_EQ(0, job_run(&self->job));
	for (uint32_t y = 8; y < 248; y++) {
		for (uint32_t x = 8; x < 248; x++) {
			ASSERT_EQ(0xff000000 | y << 8 | x, image.words[y * 256 + x]);
		}
	}
}

/* Runs a job that must fail, and then one in the same context that must not. */
static void expect_fault(struct __test_metadata *_metadata, struct job *job, int error,
			 enum vtile_fault fault)
{
	struct bo bo = bo_create(job->client, PAGE);
	struct drm_vtile_ctx_query query;
	struct job next;

	EXPECT_EQ(error, job_run(job));
	EXPECT_EQ(1, COUNTER(job_counters(job), jobs_failed));

	job_init_fill(&next, job->client, &bo, 7);
	EXPECT_EQ(0, job_run(&next));
	EXPECT_EQ(7, bo.words[0]);

	query = ctx_query(job->client, job->args.ctx);
	EXPECT_EQ(job->args.job, query.failed_job);
	EXPECT_EQ(fault, query.fault);
	EXPECT_EQ(0, query.resets);
}

TEST_F(gpu, writing_past_a_buffer_faults)
{
	struct bo bo = bo_create(&self->client, PAGE);

	job_use(&self->job, &bo, WRITES);
	job_fill(&self->job, bo.address, 2 * PAGE, 7);
	expect_fault(_metadata, &self->job, -EFAULT, VTILE_FAULT_PAGE_WRITE);
	EXPECT_EQ(bo.address + PAGE, ctx_query(&self->client, self->client.ctx).fault_address);
}

TEST_F(gpu, unmapped_commands_fault)
{
	self->job.args.commands += PAGE;
	self->job.args.commands_size = 16;
	expect_fault(_metadata, &self->job, -EFAULT, VTILE_FAULT_PAGE_READ);
}

TEST_F(gpu, a_read_only_buffer_can_only_be_read)
{
	struct bo copy = bo_create(&self->client, PAGE);
	struct bo bo = bo_create_unbound(&self->client, PAGE);

	bo.words[0] = 5;
	ASSERT_EQ(0, bo_bind(&self->client, &bo, 1 << 30, DRM_VTILE_VM_BIND_READ_ONLY));
	job_use(&self->job, &bo, WRITES);
	job_use(&self->job, &copy, WRITES);
	job_copy(&self->job, copy.address, bo.address, 4);
	ASSERT_EQ(0, job_run(&self->job));
	EXPECT_EQ(5, copy.words[0]);

	job_fill(&self->job, bo.address, PAGE, 7);
	expect_fault(_metadata, &self->job, -EFAULT, VTILE_FAULT_PAGE_WRITE);
	EXPECT_EQ(5, bo.words[0]);
}

TEST_F(gpu, a_bad_packet_faults)
{
	job_emit(&self->job, VTILE_PACKET_COUNT, &(uint32_t){ 0 }, 4);
	expect_fault(_metadata, &self->job, -EINVAL, VTILE_FAULT_PACKET);
}

TEST_F(gpu, an_endless_shader_meets_the_loop_limit)
{
	job_begin_pass(&self->job, 32, 32, 0);
	job_shader(&self->job, VTILE_STAGE_VERTEX, ".vertex; loop; iadd r0, r0, 1; endloop");
	job_shader(&self->job, VTILE_STAGE_FRAGMENT, ".fragment; mov out0, 1.0");
	EMIT(&self->job, DRAW, draw, .count = 3, .instances = 1);
	EMIT(&self->job, END_PASS, end_pass, 0);
	expect_fault(_metadata, &self->job, -ELOOP, VTILE_FAULT_LOOP_LIMIT);
}

TEST_F(gpu, an_unlisted_buffer_is_reached_only_while_it_is_bound)
{
	struct bo bo = bo_create(&self->client, PAGE);

	job_fill(&self->job, bo.address, PAGE, 7);
	ASSERT_EQ(0, job_run(&self->job));
	EXPECT_EQ(7, bo.words[0]);

	bo.words[0] = 0;
	ASSERT_EQ(0, bo_unbind(&self->client, &bo));
	expect_fault(_metadata, &self->job, -EFAULT, VTILE_FAULT_PAGE_WRITE);
	EXPECT_EQ(0, bo.words[0]);
}

TEST_F(gpu, an_address_can_be_reused_as_soon_as_its_job_is_done)
{
	const uint32_t address = 1 << 30;

	job_fill(&self->job, address, PAGE, 7);
	for (int i = 0; i < 50; i++) {
		struct bo bo = bo_create_unbound(&self->client, PAGE);

		ASSERT_EQ(0, bo_bind(&self->client, &bo, address, 0));
		self->job.args.buffers.count = 1;
		job_use(&self->job, &bo, WRITES);
		ASSERT_EQ(0, job_run(&self->job));
		ASSERT_EQ(7, bo.words[0]);
		bo_close(&self->client, &bo);
	}
}

TEST_F(gpu, files_have_their_own_memory_at_the_same_address)
{
	struct client other = client_open();
	struct bo mine = bo_create_unbound(&self->client, PAGE);
	struct bo theirs = bo_create_unbound(&other, PAGE);
	struct job their_job;

	ASSERT_EQ(0, bo_bind(&self->client, &mine, 1 << 30, 0));
	ASSERT_EQ(0, bo_bind(&other, &theirs, 1 << 30, 0));
	job_init_fill(&self->job, &self->client, &mine, 1);
	job_init_fill(&their_job, &other, &theirs, 2);
	job_submit(&self->job);
	ASSERT_EQ(0, job_run(&their_job));
	ASSERT_EQ(0, job_wait(&self->job));
	EXPECT_EQ(PAGE / 4, bo_count(&mine, 1));
	EXPECT_EQ(PAGE / 4, bo_count(&theirs, 2));
}

TEST_F(gpu, another_files_buffer_is_out_of_reach)
{
	struct client other = client_open();
	struct bo theirs = bo_create_unbound(&other, PAGE);
	struct bo loot = bo_create(&self->client, PAGE);
	struct job their_job;

	/* The device has translated the address, for them. */
	ASSERT_EQ(0, bo_bind(&other, &theirs, 1 << 30, 0));
	job_init_fill(&their_job, &other, &theirs, 2);
	ASSERT_EQ(0, job_run(&their_job));

	job_use(&self->job, &loot, WRITES);
	job_copy(&self->job, loot.address, theirs.address, PAGE);
	expect_fault(_metadata, &self->job, -EFAULT, VTILE_FAULT_PAGE_READ);
	EXPECT_EQ(0, bo_count(&loot, 2));
	EXPECT_EQ(0, ctx_query(&other, other.ctx).failed_job);
}

TEST_F(gpu, a_new_file_inherits_nothing_from_a_closed_one)
{
	for (int i = 0; i < 10; i++) {
		struct client client = client_open();
		struct bo bo = bo_create_unbound(&client, PAGE);
		struct job job;

		job_init(&job, &client);
		job_fill(&job, 1 << 30, PAGE, 7);
		ASSERT_EQ(-EFAULT, job_run(&job));
		ASSERT_EQ(0, bo_bind(&client, &bo, 1 << 30, 0));
		ASSERT_EQ(0, job_run(&job));
		munmap(bo.words, bo.size);
		munmap(job.commands.words, job.commands.size);
		close(client.fd);
	}
}

TEST_HARNESS_MAIN
