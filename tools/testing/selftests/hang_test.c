// SPDX-License-Identifier: MIT
/* What a hang does to others. It needs the model, a short hang_ms and the greatest loop limit. */

#include "selftest.h"
#include "slow_loop.h"

static struct counters count(struct job *job)
{
	MUST(!job_run(job));
	return job_counters(job);
}

/* Unlike job_gate(), its loop touches no memory, which the model would have to record. */
static void init_hang(struct job *job, struct client *client)
{
	job_init(job, client);
	job_begin_pass(job, 32, 32, 0);
	job_shader(job, VTILE_STAGE_VERTEX, ".vertex; loop;" SLOW_ITERATION "endloop");
	job_shader(job, VTILE_STAGE_FRAGMENT, ".fragment; mov out0, 1.0");
	EMIT(job, DRAW, draw, .count = 3, .instances = 1000);
	EMIT(job, END_PASS, end_pass, 0);
}

TEST(a_reset_leaves_the_counters_of_other_contexts_alone)
{
	struct client guilty = client_open(), innocent = client_open();
	struct bo data = bo_create(&innocent, 2 * PAGE);
	struct counters cold, warm, after;
	struct job hung, copy;

	job_init(&copy, &innocent);
	job_use(&copy, &data, WRITES);
	job_copy(&copy, data.address + PAGE, data.address, PAGE);
	cold = count(&copy);
	warm = count(&copy);
	ASSERT_LT(COUNTER(warm, dram_reads), COUNTER(cold, dram_reads));

	init_hang(&hung, &guilty);
	ASSERT_EQ(-ETIME, job_run(&hung));

	after = count(&copy);
	EXPECT_EQ(0, memcmp(warm.values, after.values, sizeof(warm.values)));
}

TEST_HARNESS_MAIN
