// SPDX-License-Identifier: MIT
/* Threads that pull a file's buffers and contexts from under each other's jobs. */

#include <pthread.h>

#include "selftest.h"

#define THREADS 4
#define STEPS 1000
#define HANDLES 6
#define CONTEXTS 3
#define PLACES 4
#define FIRST_PLACE (1u << 30)

struct racer {
	struct client *client;
	struct job job;
	pthread_t thread;
	unsigned short seed[3];
	unsigned int accepted;
};

static uint32_t pick(struct racer *racer, uint32_t count)
{
	return nrand48(racer->seed) % count;
}

/* Its packets fill every place, so most of what it touches is not listed. */
static int submit(struct racer *racer, uint32_t handle, uint32_t ctx)
{
	struct job *job = &racer->job;
	int error;

	job->args.ctx = ctx;
	job->args.buffers.count = 1;
	job->args.targets.count = 0;
	job_target(job, &(struct bo){ .handle = handle }, VTILE_FORMAT_RGBA8_UNORM, 1);
	error = job_try_submit(job);
	if (error)
		return error;

	racer->accepted++;
	error = job_wait(job);
	MUST(!error || error == -EFAULT);
	return 0;
}

/* The lowest handles and contexts are the racers' own, and are left alone. */
static int step(struct racer *racer)
{
	struct client *client = racer->client;
	uint32_t handle = THREADS + 1 + pick(racer, HANDLES), ctx = 2 + pick(racer, CONTEXTS);

	switch (pick(racer, 10)) {
	case 0:
		return VTILE_CALL(client, BO_CREATE, bo_create, .size = PAGE);
	case 1:
		return call(client->fd, DRM_IOCTL_GEM_CLOSE, &(struct drm_gem_close){ handle, 0 });
	case 2:
	case 3:
		return VTILE_CALL(client, VM_BIND, vm_bind, handle, 0,
				  FIRST_PLACE + pick(racer, PLACES) * PAGE);
	case 4:
		return bo_unbind(client, &(struct bo){ .handle = handle });
	case 5:
		return VTILE_CALL(client, CTX_CREATE, ctx_create, .priority = pick(racer, 2));
	case 6:
		return VTILE_CALL(client, CTX_DESTROY, ctx_destroy, .id = ctx);
	default:
		return submit(racer, handle, ctx);
	}
}

static void *race(void *racer)
{
	for (int i = 0; i < STEPS; i++) {
		int error = -step(racer);

		MUST(!error || error == ENOENT || error == EINVAL || error == EBUSY ||
		     error == ENOSPC);
	}
	return NULL;
}

TEST(every_accepted_job_ends_and_a_bystander_is_untouched)
{
	struct client client = client_open(), bystander = client_open();
	struct bo theirs = bo_create_unbound(&bystander, PLACES * PAGE);
	struct racer racers[THREADS];
	unsigned int accepted = 0;

	ASSERT_EQ(0, bo_bind(&bystander, &theirs, FIRST_PLACE, 0));
	ASSERT_EQ(0, write_text(DEBUGFS "counters", "0"));
	for (int i = 0; i < THREADS; i++) {
		racers[i] = (struct racer){ .client = &client, .seed = { 1, 2, i } };
		job_init(&racers[i].job, &client);
		for (int place = 0; place < PLACES; place++)
			job_fill(&racers[i].job, FIRST_PLACE + place * PAGE, PAGE, 7);
	}

	for (int i = 0; i < THREADS; i++)
		MUST(!pthread_create(&racers[i].thread, NULL, race, &racers[i]));
	for (int i = 0; i < THREADS; i++) {
		MUST(!pthread_join(racers[i].thread, NULL));
		accepted += racers[i].accepted;
	}

	EXPECT_GT(accepted, 0);
	EXPECT_EQ(accepted, text_value(read_text(DEBUGFS "counters"), "jobs"));
	EXPECT_EQ(0, bo_count(&theirs, 7));
}

TEST_HARNESS_MAIN
