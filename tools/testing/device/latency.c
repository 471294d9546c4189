// SPDX-License-Identifier: MIT
/* What the way to the GPU costs: an empty job, and the first use of a buffer. */

#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <vtile/vtile.h>

#define RUNS 31
#define BATCH 100
#define FRAME_SIZE (1920 * 1080 * 4)

static struct vtile_device *device;
static struct vtile_context *context;
static struct vtile_job *job;

static void check(bool success)
{
	if (!success)
		errx(1, "%s", vtile_error());
}

static double now_us(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3;
}

/* Microseconds for each of @jobs jobs, waiting after every @depth of them. */
static double time_jobs(int jobs, int depth)
{
	double start = now_us();

	for (int i = 1; i <= jobs; i++) {
		check(vtile_job_submit(job, "latency", 0) > 0);
		if (i % depth == 0)
			check(!vtile_context_wait(context, 0, VTILE_FOREVER));
	}
	return (now_us() - start) / jobs;
}

static double time_fill(struct vtile_bo *bo)
{
	VTILE_EMIT(job, fill, vtile_job_use(job, bo, VTILE_WRITE), bo->size, { 1, 2, 3, 4 });
	return time_jobs(1, 1);
}

static int compare(const void *a, const void *b)
{
	return (*(const double *)a > *(const double *)b) -
	       (*(const double *)a < *(const double *)b);
}

static void report(const char *what, double *times)
{
	qsort(times, RUNS, sizeof(*times), compare);
	printf("%-36s %8.0f %8.0f\n", what, times[RUNS / 2], times[0]);
}

int main(void)
{
	double waited[RUNS], queued[RUNS], first[RUNS], again[RUNS];

	device = vtile_device_open();
	check(device);
	context = vtile_context_create(device, DRM_VTILE_PRIORITY_NORMAL);
	check(context);
	job = vtile_job_create(context);
	check(job);

	for (int run = 0; run < RUNS; run++) {
		struct vtile_bo *bo = vtile_bo_create(device, FRAME_SIZE, NULL);

		check(bo);
		waited[run] = time_jobs(BATCH, 1);
		queued[run] = time_jobs(BATCH, BATCH);
		first[run] = time_fill(bo);
		again[run] = time_fill(bo);
		vtile_bo_destroy(bo);
	}
	printf("%-36s %8s %8s\n", "Microseconds for each job", "median", "least");
	report("empty, waited for", waited);
	report("empty, queued", queued);
	report("fill of a new 1080p buffer", first);
	report("fill of the same buffer again", again);

	vtile_job_destroy(job);
	vtile_context_destroy(context);
	vtile_device_destroy(device);
	return 0;
}
