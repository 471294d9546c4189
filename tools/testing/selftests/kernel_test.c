// SPDX-License-Identifier: MIT
/* What needs a real kernel: the module, resets, unbinding and tracing. It uses job_gate(). */

#include <fcntl.h>
#include <glob.h>
#include <linux/udmabuf.h>
#include <sys/klog.h>
#include <sys/mount.h>
#include <sys/stat.h>

#include "selftest.h"

#define DRIVER "/sys/bus/pci/drivers/vtile/"
#define TRACING "/sys/kernel/tracing/"
#define CGROUP "/sys/fs/cgroup/"
#define SYSLOG_READ_AND_CLEAR 4

/* Long enough for the compiler on a busy host, which shows no progress until it is done. */
#define SHORT_MS "3000"

static bool modprobe(const char *option, const char *parameter, const char *another)
{
	pid_t child = fork();
	int status;

	if (!child) {
		execlp("modprobe", "modprobe", "--quiet", option, "vtile", parameter, another,
		       NULL);
		_exit(127);
	}
	MUST(waitpid(child, &status, 0) == child);
	return status == 0;
}

/* The last test's jobs may take a moment to let go of the module. */
static void unload(void)
{
	while (!access("/sys/module/vtile", F_OK) && !modprobe("--remove", NULL, NULL))
		nap();
}

static bool reload(const char *parameter, const char *another)
{
	unload();
	return modprobe("--first-time", parameter, another);
}

/* What has been logged since the last call. */
static const char *kernel_log(void)
{
	static char text[1 << 16];
	int length = klogctl(SYSLOG_READ_AND_CLEAR, text, sizeof(text) - 1);

	MUST(length >= 0);
	text[length] = '\0';
	return text;
}

static bool can_paint(struct client *client)
{
	struct job job;
	struct bo image;

	job_init(&job, client);
	image = job_paint(&job, 64, 64);
	return !job_run(&job) && bo_count(&image, RED) == 64 * 64;
}

static struct tiling tiling_for(struct client *client, uint32_t format, uint32_t samples)
{
	struct bo bo = bo_create(client, PAGE);
	struct job job;

	job_init(&job, client);
	job_target(&job, &bo, format, samples);
	MUST(!job_run(&job));
	return get_tiling(client, client->ctx);
}

FIXTURE(module){};

FIXTURE_SETUP(module)
{
	kernel_log();
}

/* In the parent, because the test's mappings keep the module loaded until it exits. */
FIXTURE_TEARDOWN_PARENT(module)
{
	EXPECT_TRUE(reload(NULL, NULL));
}

TEST_F(module, works_after_a_reload)
{
	struct client client;

	unload();
	EXPECT_NE(0, access(RENDER_NODE, F_OK));
	ASSERT_TRUE(reload(NULL, NULL));
	client = client_open();
	EXPECT_TRUE(can_paint(&client));
	EXPECT_EQ(1, text_value(read_text(DEBUGFS "counters"), "jobs"));
}

TEST_F(module, refuses_a_bad_parameter_and_names_the_range)
{
	EXPECT_FALSE(reload("surface_factor=0", NULL));
	EXPECT_NE(NULL, strstr(kernel_log(), "surface_factor must be a number from 1 to 400"));
	EXPECT_FALSE(reload("fixed_height=64", NULL));
	EXPECT_NE(NULL, strstr(kernel_log(), "fixed_height needs fixed_width"));
}

TEST_F(module, sizes_by_its_parameters)
{
	struct client client;
	struct tiling t;

	ASSERT_TRUE(reload("surface_factor=100", "budget_share=100"));
	client = client_open();
	ASSERT_EQ(512 << 10, get_param(&client, DRM_VTILE_PARAM_L2_TILE_PORTION));

	t = tiling_for(&client, VTILE_FORMAT_RGBA16_FLOAT, 1);
	EXPECT_EQ(256, FIELD(t, cache_tile_width));
	EXPECT_EQ(256, FIELD(t, cache_tile_height));
	t = tiling_for(&client, VTILE_FORMAT_RGBA32_FLOAT, 1);
	EXPECT_EQ(128, FIELD(t, cache_tile_width));
	EXPECT_EQ(256, FIELD(t, cache_tile_height));
}

TEST_F(module, has_a_fixed_size_baseline)
{
	struct client client;
	struct tiling t;

	ASSERT_TRUE(reload("fixed_width=48", "fixed_height=16"));
	client = client_open();
	t = tiling_for(&client, VTILE_FORMAT_RGBA32_FLOAT, 4);
	EXPECT_EQ(1, FIELD(t, fixed));
	EXPECT_EQ(48, FIELD(t, cache_tile_width));
	EXPECT_EQ(16, FIELD(t, cache_tile_height));
	EXPECT_TRUE(can_paint(&client));
}

TEST_F(module, is_kept_by_a_fence_that_outlives_its_file)
{
	struct client client = client_open();
	struct drm_vtile_sync done = { .handle = syncobj_create(&client) };
	int fence;

	ASSERT_EQ(0, VTILE_CALL(&client, SUBMIT, submit, .ctx = client.ctx,
				.signals = { (uintptr_t)&done, 1, sizeof(done) }));
	fence = syncobj_export(&client, done.handle);
	close(client.fd);

	EXPECT_EQ(0, sync_file_wait(fence));
	EXPECT_FALSE(modprobe("--remove", NULL, NULL));
	EXPECT_EQ(0, sync_file_wait(fence));
	close(fence);
	unload();
}

/* Jobs of the guilty context and of another file alternate behind the one that hangs. */
static void hang(struct __test_metadata *_metadata, const char *cause)
{
	struct client guilty = client_open(), innocent = client_open();
	struct bo doomed = bo_create(&guilty, PAGE), chain = bo_create(&innocent, PAGE);
	struct job hung, queued, steps[6];
	struct drm_vtile_ctx_query query;

	job_init(&hung, &guilty);
	job_gate(&hung);
	job_init_fill(&queued, &guilty, &doomed, 7);
	for (size_t i = 0; i < ARRAY_SIZE(steps); i++) {
		job_init(&steps[i], &innocent);
		job_copy(&steps[i], chain.address + 4 * (i + 1), chain.address + 4 * i, 4);
	}
	chain.words[0] = 7;

	job_submit(&hung);
	for (size_t i = 0; i < ARRAY_SIZE(steps); i++) {
		job_submit(&steps[i]);
		job_submit(&queued);
	}

	EXPECT_EQ(-ETIME, job_wait(&hung));
	EXPECT_NE(NULL, strstr(kernel_log(), cause));
	EXPECT_EQ(-ECANCELED, job_wait(&queued));
	EXPECT_EQ(0, bo_count(&doomed, 7));
	query = ctx_query(&guilty, guilty.ctx);
	EXPECT_EQ(1, query.resets);
	EXPECT_EQ(VTILE_FAULT_CANCELLED, query.fault);
	EXPECT_EQ(-EIO, job_try_submit(&queued));

	for (size_t i = 0; i < ARRAY_SIZE(steps); i++)
		EXPECT_EQ(0, job_wait(&steps[i]));
	EXPECT_EQ(1 + ARRAY_SIZE(steps), bo_count(&chain, 7));
	EXPECT_EQ(0, ctx_query(&innocent, innocent.ctx).resets);

	guilty.ctx = ctx_create(&guilty, DRM_VTILE_PRIORITY_NORMAL);
	EXPECT_TRUE(can_paint(&guilty));
}

TEST_F(module, resets_a_job_that_makes_no_progress)
{
	ASSERT_TRUE(reload("hang_ms=" SHORT_MS, NULL));
	hang(_metadata, "made no progress");
}

TEST_F(module, resets_a_job_at_the_time_limit)
{
	ASSERT_TRUE(reload("hang_ms=600000", "job_limit_ms=" SHORT_MS));
	hang(_metadata, "ran for more than");
}

/* Its draws never finish, but each of their many batches does. */
TEST_F(module, does_not_take_a_long_job_for_a_stuck_one)
{
	static const char slow[] = ".vertex; loop; fma r1, r1, r1, 0.1; iadd r0, r0, 1;"
				   "uge r2, r0, 2000; if r2; break; endif; endloop;"
				   "mov position, r1";
	struct client client;
	struct job job;

	ASSERT_TRUE(reload("hang_ms=" SHORT_MS, "job_limit_ms=6000"));
	client = client_open();
	job_init(&job, &client);
	job_begin_pass(&job, 32, 32, 0);
	job_shader(&job, VTILE_STAGE_VERTEX, slow);
	job_shader(&job, VTILE_STAGE_FRAGMENT, ".fragment; mov out0, 1.0");
	for (int i = 0; i < 64; i++)
		EMIT(&job, DRAW, draw, .count = 3 << 20, .instances = 1);
	EMIT(&job, END_PASS, end_pass, 0);

	EXPECT_EQ(-ETIME, job_run(&job));
	EXPECT_NE(NULL, strstr(kernel_log(), "ran for more than"));
}

TEST_F(module, survives_unbinding_with_jobs_and_mappings)
{
	struct client client = client_open();
	struct bo untouched = bo_create(&client, PAGE), gate;
	struct job running, queued;
	int fences[2];
	glob_t found;
	char *device;

	ASSERT_EQ(0, glob(DRIVER "0000:*", 0, NULL, &found));
	device = strrchr(found.gl_pathv[0], '/') + 1;

	job_init(&running, &client);
	gate = job_gate(&running);
	job_submit(&running);
	job_init_fill(&queued, &client, &untouched, 7);
	for (int i = 0; i < 10; i++)
		job_submit(&queued);
	fences[0] = syncobj_export(&client, running.signal.handle);
	fences[1] = syncobj_export(&client, queued.signal.handle);
	gate_await(&gate);

	ASSERT_EQ(0, write_text(DRIVER "unbind", device));
	memset(gate.words, 0, 2 * sizeof(*gate.words));
	EXPECT_EQ(-ENODEV, sync_file_wait(fences[0]));
	EXPECT_EQ(-ENODEV, sync_file_wait(fences[1]));
	EXPECT_EQ(-ENODEV, job_try_submit(&queued));
	EXPECT_EQ(PAGE / 4, bo_count(&untouched, 0));

	/* The old device is still open, so the new one gets the next minor. */
	ASSERT_EQ(0, write_text(DRIVER "bind", device));
	EXPECT_EQ(0, access("/dev/dri/renderD129", F_OK));
	EXPECT_EQ(0, gate.words[1]);
}

TEST(the_queued_jobs_of_a_killed_process_are_dropped)
{
	struct client client = client_open();
	struct job job;
	struct bo gate;
	int status;

	ASSERT_EQ(0, write_text(DEBUGFS "counters", "0"));
	job_init(&job, &client);
	gate = job_gate(&job);
	job_submit(&job);
	gate_await(&gate);

	if (!fork()) {
		struct client victim = client_open();

		for (int i = 0; i < 20; i++)
			MUST(!VTILE_CALL(&victim, SUBMIT, submit, .ctx = victim.ctx));
		raise(SIGTERM);
	}
	wait(&status);
	ASSERT_TRUE(WIFSIGNALED(status));

	gate_open(&gate);
	while (text_value(read_text(DEBUGFS "counters"), "jobs") < 21)
		nap();
	/* Up to three were in the ring already. */
	EXPECT_GE(text_value(read_text(DEBUGFS "counters"), "jobs_failed"), 17);
	EXPECT_EQ(0, job_wait(&job));
}

TEST(a_large_buffer_has_huge_pages)
{
	int64_t before = text_value(read_text("/proc/vmstat"), "thp_file_alloc");
	struct client client = client_open();

	bo_create(&client, (8 << 20) + PAGE);
	EXPECT_EQ(before + 4, text_value(read_text("/proc/vmstat"), "thp_file_alloc"));
}

/* One page, bound in turn under each table, leaves 4 MiB of them. */
TEST(page_tables_are_charged_to_their_client)
{
	const uint32_t tables = 1024, table_span = 2 << 20;
	struct client client = client_open();
	struct bo bo = bo_create_unbound(&client, PAGE);

	ASSERT_EQ(0, mount("cgroup2", CGROUP, "cgroup2", 0, NULL));
	ASSERT_EQ(0, write_text(CGROUP "cgroup.subtree_control", "+memory"));
	ASSERT_EQ(0, mkdir(CGROUP "client", 0755));
	ASSERT_EQ(0, write_text(CGROUP "client/cgroup.procs", "0"));
	for (uint32_t i = 1; i <= tables; i++) {
		ASSERT_EQ(0, bo_bind(&client, &bo, i * table_span, 0));
		ASSERT_EQ(0, bo_unbind(&client, &bo));
	}
	EXPECT_GE(atol(read_text(CGROUP "client/memory.current")), tables * PAGE);
}

TEST(a_job_writes_another_drivers_buffer)
{
	struct udmabuf_create create = { memfd_create("foreign", MFD_ALLOW_SEALING),
					 .size = 3 * PAGE };
	struct client client = client_open();
	struct bo bo = { .size = create.size };
	struct drm_prime_handle import = {};
	struct job job;

	ASSERT_EQ(0, ftruncate(create.memfd, create.size));
	ASSERT_EQ(0, fcntl(create.memfd, F_ADD_SEALS, F_SEAL_SHRINK));
	bo.words = mmap(NULL, bo.size, PROT_READ, MAP_SHARED, create.memfd, 0);
	import.fd = ioctl(open("/dev/udmabuf", O_RDWR), UDMABUF_CREATE, &create);
	ASSERT_EQ(0, call(client.fd, DRM_IOCTL_PRIME_FD_TO_HANDLE, &import));
	close(import.fd);
	bo.handle = import.handle;
	EXPECT_EQ(-EINVAL,
		  VTILE_CALL(&client, BO_MMAP_OFFSET, bo_mmap_offset, .handle = bo.handle));

	ASSERT_EQ(0, bo_bind(&client, &bo, 1 << 30, 0));
	job_init_fill(&job, &client, &bo, 7);
	EXPECT_EQ(0, job_run(&job));
	EXPECT_EQ(bo.size / 4, bo_count(&bo, 7));
}

TEST(each_rebind_is_traced)
{
	struct client client = client_open();
	struct bo color = bo_create(&client, PAGE), depth = bo_create(&client, PAGE);
	char resized[96], kept[96];
	const char *trace;
	struct tiling t;
	struct job job;

	ASSERT_EQ(0, write_text(TRACING "trace", "\n"));
	ASSERT_EQ(0, write_text(TRACING "events/vtile/vtile_rebind/enable", "1"));
	job_init(&job, &client);
	job_target(&job, &color, VTILE_FORMAT_RGBA8_UNORM, 4);
	job_target(&job, &depth, VTILE_FORMAT_Z32_FLOAT, 4);
	job_submit(&job);
	job_submit(&job);
	job.args.targets.count = 1;
	job_submit(&job);
	ASSERT_EQ(0, write_text(TRACING "events/vtile/vtile_rebind/enable", "0"));

	t = get_tiling(&client, client.ctx);
	snprintf(resized, sizeof(resized), "job=1 targets=2 samples=4 resized=1 tile=%lux%lu\n",
		 FIELD(t, cache_tile_width), FIELD(t, cache_tile_height));
	snprintf(kept, sizeof(kept), "job=3 targets=1 samples=4 resized=0%s",
		 strstr(resized, " tile"));
	trace = read_text(TRACING "trace");
	EXPECT_NE(NULL, strstr(trace, resized));
	EXPECT_EQ(NULL, strstr(trace, "job=2"));
	EXPECT_NE(NULL, strstr(trace, kept));
}

TEST(debugfs_describes_each_context)
{
	struct client client = client_open();
	const char *paragraph;
	char owner[96];

	client.ctx = ctx_create(&client, DRM_VTILE_PRIORITY_HIGH);
	tiling_for(&client, VTILE_FORMAT_RGBA16_FLOAT, 1);

	snprintf(owner, sizeof(owner), "pid %d\ncommand kernel_test\npriority %d\n", getpid(),
		 DRM_VTILE_PRIORITY_HIGH);
	paragraph = strstr(read_text(DEBUGFS "contexts"), owner);
	ASSERT_NE(NULL, paragraph);
	EXPECT_EQ(8, text_value(paragraph, "bytes_per_pixel"));
	EXPECT_EQ(1, text_value(paragraph, "jobs"));
}

TEST_HARNESS_MAIN
