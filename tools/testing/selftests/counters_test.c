// SPDX-License-Identifier: MIT
/* Counters by job, by context and by device. */

#include "selftest.h"

#define WIDTH 200
#define HEIGHT 100

FIXTURE(counters)
{
	struct client client;
	struct job job;
};

FIXTURE_SETUP(counters)
{
	self->client = client_open();
	job_init(&self->job, &self->client);
	ASSERT_EQ(0, write_text(DEBUGFS "counters", "0\n"));
}

FIXTURE_TEARDOWN(counters)
{
	close(self->client.fd);
}

static int try_job(const struct client *client, uint64_t job)
{
	return VTILE_CALL(client, GET_COUNTERS, get_counters, .ctx = client->ctx, .job = job);
}

TEST_F(counters, a_job_counts_its_own_work)
{
	bool model = get_param(&self->client, DRM_VTILE_PARAM_MODEL);

	job_paint(&self->job, WIDTH, HEIGHT);
	for (int i = 1; i <= 2; i++) {
		struct counters job;

		self->job.args.flags = i == 2 ? DRM_VTILE_SUBMIT_END_OF_FRAME : 0;
		ASSERT_EQ(0, job_run(&self->job));
		EXPECT_EQ(i, self->job.args.job);

		job = job_counters(&self->job);
		EXPECT_EQ(1, COUNTER(job, jobs));
		EXPECT_EQ(0, COUNTER(job, jobs_failed));
		EXPECT_EQ(i == 2, COUNTER(job, frames));
		EXPECT_EQ(i == 1, COUNTER(job, resizes));
		EXPECT_EQ(1, COUNTER(job, passes));
		EXPECT_EQ(1, COUNTER(job, draws));
		EXPECT_EQ(3, COUNTER(job, vertices));
		EXPECT_EQ(1, COUNTER(job, primitives));
		EXPECT_EQ(WIDTH * HEIGHT, COUNTER(job, samples_passed));
		EXPECT_EQ(model ? WIDTH * HEIGHT : 0, COUNTER(job, fragments));
	}
}

TEST_F(counters, a_context_is_the_sum_of_its_jobs)
{
	struct counters first, second, sum;

	job_paint(&self->job, WIDTH, HEIGHT);
	ASSERT_EQ(0, job_run(&self->job));
	ASSERT_EQ(0, job_run(&self->job));
	first = get_counters(&self->client, self->client.ctx, 1);
	second = get_counters(&self->client, self->client.ctx, 2);
	sum = get_counters(&self->client, self->client.ctx, 0);

	EXPECT_EQ(2, COUNTER(sum, passes));
	for (uint32_t slot = 0; slot < sum.count; slot++)
		EXPECT_EQ(first.values[slot] + second.values[slot], sum.values[slot]);
}

/* Without the model its counters are absent, not zero. */
TEST_F(counters, debugfs_is_the_sum_of_the_contexts)
{
	bool model = get_param(&self->client, DRM_VTILE_PARAM_MODEL);
	struct client other = client_open();
	struct counters mine, theirs;
	struct job their_job;
	const char *text;

	job_paint(&self->job, WIDTH, HEIGHT);
	job_init(&their_job, &other);
	job_paint(&their_job, HEIGHT, HEIGHT);
	ASSERT_EQ(0, job_run(&self->job));
	ASSERT_EQ(0, job_run(&their_job));
	mine = job_counters(&self->job);
	theirs = job_counters(&their_job);

	text = read_text(DEBUGFS "counters");
	EXPECT_EQ((WIDTH + HEIGHT) * HEIGHT, text_value(text, "samples_passed"));
	for (uint32_t slot = 0; slot < mine.count; slot++) {
		int64_t sum = mine.values[slot] + theirs.values[slot];
		struct vtile_counter_info info;
		char name[64];

		if (!vtile_counter_info(slot, true, &info))
			continue;
		if (info.group)
			snprintf(name, sizeof(name), "%s%u.%s", info.group, info.index, info.name);
		else
			snprintf(name, sizeof(name), "%s", info.name);
		EXPECT_EQ(model || info.source != VTILE_SOURCE_MODEL ? sum : -1,
			  text_value(text, name));
	}
}

TEST_F(counters, writing_debugfs_clears_the_device_but_no_context)
{
	ASSERT_EQ(0, job_run(&self->job));
	EXPECT_EQ(1, text_value(read_text(DEBUGFS "counters"), "jobs"));
	ASSERT_EQ(0, write_text(DEBUGFS "counters", "\n"));
	EXPECT_EQ(0, text_value(read_text(DEBUGFS "counters"), "jobs"));
	EXPECT_EQ(1, COUNTER(get_counters(&self->client, self->client.ctx, 0), jobs));
}

TEST_F(counters, a_client_sees_nothing_of_another)
{
	struct client other = client_open();
	uint32_t only_mine = ctx_create(&self->client, DRM_VTILE_PRIORITY_NORMAL);

	ASSERT_EQ(0, job_run(&self->job));
	EXPECT_EQ(0, COUNTER(get_counters(&other, other.ctx, 0), jobs));
	EXPECT_EQ(-ENOENT, try_job(&other, 1));
	EXPECT_EQ(-ENOENT, VTILE_CALL(&other, GET_COUNTERS, get_counters, .ctx = only_mine));
}

/* The device's number for a context is reused, but not its warm caches. */
TEST_F(counters, every_new_context_counts_the_same)
{
	struct counters first = {};

	job_paint(&self->job, WIDTH, HEIGHT);
	for (int i = 0; i < 4; i++) {
		struct counters next;

		self->job.args.ctx = ctx_create(&self->client, DRM_VTILE_PRIORITY_NORMAL);
		ASSERT_EQ(0, job_run(&self->job));
		next = job_counters(&self->job);
		if (!i)
			first = next;
		EXPECT_EQ(0, memcmp(first.values, next.values, sizeof(first.values)));
		ASSERT_EQ(0, VTILE_CALL(&self->client, CTX_DESTROY, ctx_destroy,
					.id = self->job.args.ctx));
	}
}

TEST_F(counters, the_history_holds_the_latest_jobs)
{
	const uint64_t last = DRM_VTILE_JOB_HISTORY + 6;

	for (uint64_t job = 1; job <= last; job++) {
		self->job.args.flags = job % 3 ? 0 : DRM_VTILE_SUBMIT_END_OF_FRAME;
		job_submit(&self->job);
	}
	ASSERT_EQ(0, job_wait(&self->job));

	EXPECT_EQ(-ENOENT, try_job(&self->client, 6));
	for (uint64_t job = 7; job <= last; job++)
		EXPECT_EQ(job % 3 == 0,
			  COUNTER(get_counters(&self->client, self->client.ctx, job), frames));
	EXPECT_EQ(-ENOENT, try_job(&self->client, last + 1));
}

TEST_F(counters, only_those_that_fit_are_copied)
{
	uint64_t sms = get_param(&self->client, DRM_VTILE_PARAM_GPCS) *
		       get_param(&self->client, DRM_VTILE_PARAM_SMS_PER_GPC);
	uint64_t values[2] = { 99, 99 };
	struct drm_vtile_get_counters args = { .ctx = self->client.ctx,
					       .count = 1,
					       .values = (uintptr_t)values };

	ASSERT_EQ(0, call(self->client.fd, DRM_IOCTL_VTILE_GET_COUNTERS, &args));
	EXPECT_EQ(VTILE_COUNTER_SLOTS(sms), args.count);
	EXPECT_EQ(0, values[0]);
	EXPECT_EQ(99, values[1]);
}

TEST_HARNESS_MAIN
