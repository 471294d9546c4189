// SPDX-License-Identifier: MIT
/* Fences, order and lifetimes, while a gate keeps the device busy. See job_gate(). */

#include <linux/sync_file.h>
#include <poll.h>

#include "selftest.h"

/* More than the device is given at once. */
#define BACKLOG 12

FIXTURE(busy)
{
	struct client client;
	struct job gate_job;
	struct bo gate;
	struct bo data;
	struct bo copy;
};

FIXTURE_SETUP(busy)
{
	self->client = client_open();
	self->data = bo_create(&self->client, PAGE);
	self->copy = bo_create(&self->client, PAGE);
	job_init(&self->gate_job, &self->client);
	self->gate = job_gate(&self->gate_job);
	job_submit(&self->gate_job);
	gate_await(&self->gate);
}

FIXTURE_TEARDOWN(busy)
{
	gate_open(&self->gate);
}

static int bo_wait(const struct client *client, const struct bo *bo, uint32_t flags, int64_t until)
{
	return VTILE_CALL(client, BO_WAIT, bo_wait, bo->handle, flags, until);
}

/* Makes @job the last of a backlog in a low-priority context, where others can overtake it. */
static void queue_last(struct job *job)
{
	job->args.ctx = ctx_create(job->client, DRM_VTILE_PRIORITY_LOW);
	for (int i = 0; i < BACKLOG; i++)
		MUST(!VTILE_CALL(job->client, SUBMIT, submit, .ctx = job->args.ctx));
	job_submit(job);
}

/* Both declare their use of the data as @flags, truthfully or not. */
static void init_writer(FIXTURE_DATA(busy) * self, struct job *job, uint32_t flags)
{
	job_init(job, &self->client);
	job_use(job, &self->data, flags);
	job_fill(job, self->data.address, PAGE, 7);
}

static void init_reader(FIXTURE_DATA(busy) * self, struct job *job, uint32_t flags)
{
	job_init(job, &self->client);
	job_use(job, &self->data, flags);
	job_use(job, &self->copy, WRITES);
	job_copy(job, self->copy.address, self->data.address, PAGE);
}

/* Submits @second, lets everything run, and returns what the reader saw. */
static uint32_t race(FIXTURE_DATA(busy) * self, struct job *first, struct job *second)
{
	job_submit(second);
	gate_open(&self->gate);
	MUST(!syncobj_wait(&self->client, first->signal.handle, first->signal.point, INT64_MAX));
	MUST(!job_wait(second));
	MUST(self->data.words[0] == 7);
	return self->copy.words[0];
}

/* This is what would happen in the next four tests without their fences. */
TEST_F(busy, a_higher_priority_overtakes)
{
	struct job writer, reader;

	init_writer(self, &writer, READS);
	init_reader(self, &reader, READS);
	queue_last(&writer);
	EXPECT_EQ(0, race(self, &writer, &reader));
}

TEST_F(busy, a_reader_waits_for_a_writer)
{
	struct job writer, reader;

	init_writer(self, &writer, WRITES);
	init_reader(self, &reader, READS);
	queue_last(&writer);
	EXPECT_EQ(7, race(self, &writer, &reader));
}

TEST_F(busy, a_writer_waits_for_a_reader)
{
	struct job writer, reader;

	init_writer(self, &writer, WRITES);
	init_reader(self, &reader, READS);
	queue_last(&reader);
	EXPECT_EQ(0, race(self, &reader, &writer));
}

TEST_F(busy, a_job_waits_for_a_binary_syncobj)
{
	struct job writer, reader;

	init_writer(self, &writer, READS);
	init_reader(self, &reader, READS);
	queue_last(&writer);
	job_after(&reader, writer.signal.handle, 0);
	EXPECT_EQ(7, race(self, &writer, &reader));
}

/* The low half of the point names an earlier job. */
TEST_F(busy, a_job_waits_for_a_timeline_point)
{
	struct job early, writer, reader;

	job_init(&early, &self->client);
	early.signal.point = 1;
	job_submit(&early);

	init_writer(self, &writer, READS);
	init_reader(self, &reader, READS);
	writer.signal = early.signal;
	writer.signal.point = (1ull << 32) + 1;
	queue_last(&writer);
	job_after(&reader, writer.signal.handle, writer.signal.point);
	EXPECT_EQ(7, race(self, &writer, &reader));
}

TEST_F(busy, a_context_runs_its_jobs_in_order)
{
	struct job jobs[BACKLOG];

	for (int i = 0; i < BACKLOG; i++) {
		job_init(&jobs[i], &self->client);
		job_copy(&jobs[i], self->data.address + 4 * (i + 1), self->data.address + 4 * i, 4);
		job_submit(&jobs[i]);
	}
	self->data.words[0] = 7;
	gate_open(&self->gate);
	ASSERT_EQ(0, job_wait(&jobs[BACKLOG - 1]));
	EXPECT_EQ(BACKLOG + 1, bo_count(&self->data, 7));
}

TEST_F(busy, a_failed_job_releases_those_that_wait_for_it)
{
	struct job failing, writer;

	job_init(&failing, &self->client);
	job_fill(&failing, 1 << 30, PAGE, 0);
	queue_last(&failing);
	init_writer(self, &writer, WRITES);
	job_after(&writer, failing.signal.handle, 0);
	race(self, &failing, &writer);
	EXPECT_EQ(-EFAULT, job_wait(&failing));
}

TEST_F(busy, nothing_signals_before_the_job_ends)
{
	struct pollfd fence = { syncobj_export(&self->client, self->gate_job.signal.handle), POLLIN,
				0 };
	int64_t until = deadline(50);

	EXPECT_EQ(-ETIME, bo_wait(&self->client, &self->gate, 0, until));
	EXPECT_GE(deadline(0), until);
	EXPECT_EQ(0, poll(&fence, 1, 0));
	EXPECT_FALSE(job_is_done(&self->gate_job));
	EXPECT_EQ(-EBUSY, VTILE_CALL(&self->client, GET_COUNTERS, get_counters,
				     .ctx = self->client.ctx, .job = 1));

	gate_open(&self->gate);
	EXPECT_EQ(0, bo_wait(&self->client, &self->gate, 0, INT64_MAX));
	EXPECT_EQ(0, sync_file_wait(fence.fd));
	EXPECT_TRUE(job_is_done(&self->gate_job));
	EXPECT_EQ(1, COUNTER(job_counters(&self->gate_job), jobs));
}

TEST_F(busy, a_fence_can_be_merged_with_itself_over_and_over)
{
	int fence = syncobj_export(&self->client, self->gate_job.signal.handle);

	for (int i = 0; i < 100; i++) {
		struct sync_merge_data merge = { .fd2 = fence };

		ASSERT_EQ(0, call(fence, SYNC_IOC_MERGE, &merge));
		fence = merge.fence;
	}
	EXPECT_EQ(0, poll(&(struct pollfd){ fence, POLLIN, 0 }, 1, 0));
	gate_open(&self->gate);
	EXPECT_EQ(0, sync_file_wait(fence));
}

TEST_F(busy, a_buffer_wait_can_ignore_readers)
{
	struct job reader;

	init_reader(self, &reader, READS);
	job_submit(&reader);
	EXPECT_EQ(-ETIME, bo_wait(&self->client, &self->data, 0, 0));
	EXPECT_EQ(0, bo_wait(&self->client, &self->data, DRM_VTILE_BO_WAIT_WRITERS, 0));
	EXPECT_EQ(-ETIME, bo_wait(&self->client, &self->copy, DRM_VTILE_BO_WAIT_WRITERS, 0));
}

TEST_F(busy, a_job_keeps_the_buffers_that_it_lists)
{
	struct bo next = bo_create_unbound(&self->client, PAGE);
	struct job reader;

	self->data.words[0] = 7;
	init_reader(self, &reader, READS);
	job_submit(&reader);
	bo_close(&self->client, &self->data);
	bo_close(&self->client, &reader.commands);
	EXPECT_EQ(-EBUSY, bo_bind(&self->client, &next, self->data.address, 0));

	gate_open(&self->gate);
	EXPECT_EQ(0, job_wait(&reader));
	EXPECT_EQ(7, self->copy.words[0]);
	EXPECT_EQ(0, bo_bind(&self->client, &next, self->data.address, 0));
}

TEST_F(busy, a_queued_job_faults_on_an_unlisted_buffer_that_has_gone)
{
	struct job writer;

	job_init(&writer, &self->client);
	job_fill(&writer, self->data.address, PAGE, 7);
	job_submit(&writer);
	ASSERT_EQ(0, bo_unbind(&self->client, &self->data));

	gate_open(&self->gate);
	EXPECT_EQ(-EFAULT, job_wait(&writer));
	EXPECT_EQ(0, bo_count(&self->data, 7));
}

TEST_F(busy, jobs_outlive_their_context)
{
	struct job writer;

	init_writer(self, &writer, WRITES);
	queue_last(&writer);
	ASSERT_EQ(0, VTILE_CALL(&self->client, CTX_DESTROY, ctx_destroy, .id = writer.args.ctx));
	gate_open(&self->gate);
	EXPECT_EQ(0, job_wait(&writer));
	EXPECT_EQ(7, self->data.words[0]);
}

TEST_F(busy, jobs_outlive_their_file)
{
	struct client other = client_open();
	struct bo bo = bo_create(&other, PAGE);
	struct job job;
	int fence;

	job_init_fill(&job, &other, &bo, 7);
	queue_last(&job);
	fence = syncobj_export(&other, job.signal.handle);
	munmap(bo.words, bo.size);
	munmap(job.commands.words, job.commands.size);
	close(other.fd);

	gate_open(&self->gate);
	EXPECT_EQ(0, sync_file_wait(fence));
}

TEST(unbinding_an_unlisted_buffer_stops_the_job_that_is_using_it)
{
	struct client client = client_open();
	struct job job;
	struct bo gate;
	uint32_t address;

	job_init(&job, &client);
	gate = job_gate(&job);
	address = gate.address;
	ASSERT_EQ(gate.handle, job.buffers[1].handle);
	job.buffers[1] = job.buffers[--job.args.buffers.count];
	job_submit(&job);
	gate_await(&gate);

	ASSERT_EQ(0, bo_unbind(&client, &gate));
	gate.words[1] = 0;
	EXPECT_EQ(-EFAULT, job_wait(&job));
	EXPECT_EQ(0, gate.words[1]);
	EXPECT_EQ(VTILE_FAULT_PAGE_READ, ctx_query(&client, client.ctx).fault);
	EXPECT_EQ(address, ctx_query(&client, client.ctx).fault_address);

	ASSERT_EQ(0, bo_bind(&client, &gate, address, 0));
	gate_open(&gate);
	EXPECT_EQ(0, job_run(&job));
}

TEST_HARNESS_MAIN
