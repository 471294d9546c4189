// SPDX-License-Identifier: MIT
/* Stops vtile-host's server, as Ctrl-Z would. It uses job_gate(), and hang_ms=3000. */

#include "../selftests/selftest.h"

static pid_t server;

static void __attribute__((constructor)) find_server(void)
{
	MUST(getenv("VTILE_HOST"));
	server = getppid();
}

TEST(a_stopped_server_blames_no_job)
{
	struct client client = client_open();
	struct job job;
	struct bo gate;

	job_init(&job, &client);
	gate = job_gate(&job);
	job_submit(&job);
	gate_await(&gate);
	/* Each call makes the watchdog look, so it has seen the job's last progress. */
	EXPECT_FALSE(job_is_done(&job));
	EXPECT_FALSE(job_is_done(&job));

	ASSERT_EQ(0, kill(server, SIGSTOP));
	sleep(4);
	ASSERT_EQ(0, kill(server, SIGCONT));
	EXPECT_EQ(-ETIME, syncobj_wait(&client, job.signal.handle, 0, deadline(200)));

	gate_open(&gate);
	EXPECT_EQ(0, job_wait(&job));
}

TEST_HARNESS_MAIN
