// SPDX-License-Identifier: MIT
/* The shader cache and the life of the compiler's process. */

#include <dirent.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>

#include "kernel_lab.h"

#include <kselftest_harness.h>

#include <vtile/asm.h>

static const struct vt_kernel_key plain;
static const struct lab_shader no_shader;

FIXTURE(cache){};

FIXTURE_SETUP(cache)
{
	lab_open();
}

FIXTURE_TEARDOWN(cache)
{
	lab_close();
}

static size_t read_file(char *text, size_t size, int pid, const char *name)
{
	char path[64];
	ssize_t length;
	int file;

	snprintf(path, sizeof(path), "/proc/%d/task/%d/%s", pid, pid, name);
	file = open(path, O_RDONLY);
	length = read(file, text, size - 1);
	if (length < 0)
		abort();
	text[length] = '\0';
	close(file);
	return length;
}

/* The one child of this test's main thread, or 0. */
static pid_t compiler_pid(void)
{
	char text[64];

	read_file(text, sizeof(text), getpid(), "children");
	return (pid_t)strtol(text, NULL, 10);
}

static enum vtile_fault compile(struct vt_shader_cache *cache, struct lab_shader shader)
{
	const struct vt_shader *loaded;
	union vt_kernel kernel;
	const char *cause;

	return vt_shader_cache_load(cache, shader.code, shader.size, &loaded, &cause) ?:
		       vt_shader_cache_kernel(cache, loaded, &plain, &kernel);
}

/* Compiles a new shader and sees that it runs. */
static bool compiler_works(void)
{
	struct vt_vertex_call call = lab_vertex_call(1);
	static unsigned int serial;

	lab_kernel(0, lab_assemble(".vertex; mov position.x, %u", ++serial), &plain)
		.vertex(&lab.env, &call);
	return lab.vertices.position[0][0] == serial;
}

TEST_F(cache, equal_shaders_and_keys_share_a_kernel)
{
	const struct vt_kernel_key recording = { .record = 1 };
	void *first = lab_kernel(0, lab_assemble(".vertex; mov position.x, 1"), &plain).code;

	EXPECT_NE(first, lab_kernel(0, lab_assemble(".vertex; mov position.x, 2"), &plain).code);
	EXPECT_NE(first,
		  lab_kernel(0, lab_assemble(".vertex; mov position.x, 1"), &recording).code);
	vt_shader_cache_trim(lab.caches[0]);
	kill(compiler_pid(), SIGSTOP);
	EXPECT_EQ(first, lab_kernel(0, lab_assemble(".vertex; mov position.x, 1"), &plain).code);
}

TEST_F(cache, invalid_shaders_are_refused_without_the_compiler)
{
	struct lab_shader shader = lab_assemble(".vertex; mov position.x, 1");
	const struct vt_shader *loaded;
	const char *cause;

	EXPECT_EQ(VTILE_FAULT_SHADER,
		  vt_shader_cache_load(lab.caches[0], shader.code, 1 << 30, &loaded, &cause));
	EXPECT_STREQ("the shader is too large", cause);
	EXPECT_EQ(VTILE_FAULT_SHADER,
		  vt_shader_cache_load(lab.caches[0], NULL, 0, &loaded, &cause));
	EXPECT_STREQ("the shader is shorter than its header", cause);
	EXPECT_EQ(0, compiler_pid());
}

TEST_F(cache, code_cannot_be_written)
{
	const struct vt_kernel_key key = { VT_KERNEL_PACK, .formats = { VTILE_FORMAT_R8_UNORM } };
	int zero = open("/dev/zero", O_RDONLY);

	EXPECT_EQ(-1, read(zero, lab_kernel(0, no_shader, &key).code, 1));
	EXPECT_EQ(EFAULT, errno);
	close(zero);
}

TEST_F_TIMEOUT(cache, a_job_is_capped_and_trimming_drops_the_oldest, 120)
{
	static struct {
		struct vtile_shader_header header;
		struct vtile_instruction instrs[VTILE_MAX_INSTRUCTIONS];
	} big = { .header = { VTILE_SHADER_MAGIC, .registers = 1,
			      .instructions = VTILE_MAX_INSTRUCTIONS } };
	const struct vt_shader *used_last, *loaded;
	uint32_t *serial = &big.instrs[0].src[0];
	const char *cause;

	big.instrs[0].mode = VTILE_MODE_SOURCE(0, VTILE_SRC_IMMEDIATE);
	while (!vt_shader_cache_load(lab.caches[0], &big, sizeof(big), &loaded, &cause))
		++*serial;
	EXPECT_EQ(DIV_ROUND_UP(VT_SHADER_CACHE_LIMIT, sizeof(big)), *serial);
	EXPECT_STREQ("no room for another shader", cause);

	*serial = 0;
	ASSERT_EQ(0, vt_shader_cache_load(lab.caches[0], &big, sizeof(big), &used_last, &cause));
	vt_shader_cache_trim(lab.caches[0]);
	ASSERT_EQ(0, vt_shader_cache_load(lab.caches[0], &big, sizeof(big), &loaded, &cause));
	EXPECT_EQ(used_last, loaded);
	EXPECT_TRUE(compiler_works());
}

TEST_F(cache, the_compiler_inherits_nothing_and_has_limits)
{
	int kept = open("/dev/null", O_RDONLY), entries = 0;
	char text[4096], path[64];
	sigset_t all;
	DIR *folder;

	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, NULL);
	ASSERT_TRUE(compiler_works());
	sigprocmask(SIG_UNBLOCK, &all, NULL);
	close(kept);

	EXPECT_EQ(0, read_file(text, sizeof(text), compiler_pid(), "environ"));
	read_file(text, sizeof(text), compiler_pid(), "status");
	EXPECT_NE(NULL, strstr(text, "SigBlk:\t0000000000000000"));
	read_file(text, sizeof(text), compiler_pid(), "limits");
	EXPECT_NE(0, strtol(strstr(text, "Max cpu time") + strlen("Max cpu time"), NULL, 10));

	snprintf(path, sizeof(path), "/proc/%d/fd", compiler_pid());
	for (folder = opendir(path); readdir(folder);)
		entries++;
	closedir(folder);
	EXPECT_EQ(2 + 3, entries);
}

TEST_F(cache, a_killed_compiler_is_replaced)
{
	/* The second time, the process is reaped before the cache can wait for it. */
	for (unsigned int round = 0; round < 2; round++) {
		siginfo_t info;
		pid_t first;

		ASSERT_TRUE(compiler_works());
		first = compiler_pid();
		ASSERT_EQ(0, kill(first, SIGKILL));
		ASSERT_EQ(0, waitid(P_PID, first, &info, WEXITED | (round ? 0 : WNOWAIT)));
		EXPECT_TRUE(compiler_works());
		EXPECT_NE(first, compiler_pid());
	}
}

TEST_F(cache, sigchld_may_be_ignored)
{
	signal(SIGCHLD, SIG_IGN);
	EXPECT_TRUE(compiler_works());
	vt_shader_cache_destroy(lab.caches[0]);
	lab.caches[0] = NULL;
	signal(SIGCHLD, SIG_DFL);
}

static void *compile_and_end(void *result)
{
	*(bool *)result = compiler_works();
	return NULL;
}

TEST_F(cache, the_compiler_dies_with_the_thread_that_started_it)
{
	pthread_t thread;
	bool worked;
	int status;

	ASSERT_EQ(0, pthread_create(&thread, NULL, compile_and_end, &worked));
	pthread_join(thread, NULL);
	EXPECT_TRUE(worked);
	ASSERT_LT(0, wait(&status));
	EXPECT_EQ(SIGKILL, WTERMSIG(status));
	EXPECT_TRUE(compiler_works());
}

TEST_F(cache, a_missing_or_wrong_compiler_is_a_fault)
{
	static const char *const paths[] = { "/nonexistent", "/bin/true" };
	static const char *const causes[] = {
		"cannot start /nonexistent: No such file or directory",
		"the shader compiler gave no answer: it exited",
	};

	for (size_t i = 0; i < ARRAY_SIZE(paths); i++) {
		struct vt_shader_cache *cache = vt_shader_cache_create(paths[i], false, &lab.fault,
								       &lab.progress);

		EXPECT_EQ(VTILE_FAULT_COMPILER, compile(cache, lab_assemble(".vertex")));
		EXPECT_STREQ(causes[i], vt_shader_cache_cause(cache));
		EXPECT_EQ(0, compiler_pid());
		vt_shader_cache_destroy(cache);
	}
}

/* Each immediate becomes a vector on the stack. */
TEST_F_TIMEOUT(cache, a_kernel_that_needs_too_much_stack_is_refused, 120)
{
	struct vtile_instruction add = { VTILE_OP_FADD,
					 VTILE_MODE_SOURCE(0, VTILE_SRC_INPUT) |
						 VTILE_MODE_SOURCE(1, VTILE_SRC_IMMEDIATE),
					 0,
					 { VTILE_IN_VERTEX_ID } };
	struct vtile_encoder encoder = {};
	struct vtile_shader_error error;
	struct lab_shader shader;

	for (unsigned int i = 0; i < 8400; i++) {
		add.src[1] = as_bits(1) + i;
		vtile_encode(&encoder, &add);
		add.mode = VTILE_MODE_SOURCE(1, VTILE_SRC_IMMEDIATE);
		add.src[0] = 0;
	}
	vtile_encode(&encoder, &(struct vtile_instruction){
				       VTILE_OP_MOV, VTILE_MODE_OUTPUT, VTILE_OUT_POSITION, {} });
	shader.code = vtile_encoder_finish(&encoder, &shader.size, &error);
	EXPECT_EQ(VTILE_FAULT_COMPILER, compile(lab.caches[lab.builds - 1], shader));
	EXPECT_NE(NULL,
		  strstr(vt_shader_cache_cause(lab.caches[lab.builds - 1]), "stack frame size"));
	EXPECT_TRUE(compiler_works());
	free(shader.code);
}

static void *cancel_after_progress(void *unused)
{
	while (lab.progress < 3)
		usleep(1000);
	lab.fault = VTILE_FAULT_CANCELLED;
	return NULL;
}

TEST_F(cache, a_compilation_shows_progress_and_can_be_cancelled)
{
	pthread_t canceller;

	ASSERT_TRUE(compiler_works());
	ASSERT_EQ(0, kill(compiler_pid(), SIGSTOP));
	lab.progress = 0;
	ASSERT_EQ(0, pthread_create(&canceller, NULL, cancel_after_progress, NULL));
	EXPECT_EQ(VTILE_FAULT_CANCELLED, compile(lab.caches[0], lab_assemble(".vertex")));
	pthread_join(canceller, NULL);
	EXPECT_EQ(0, compiler_pid());

	lab.fault = VTILE_FAULT_NONE;
	EXPECT_TRUE(compiler_works());
}

TEST_HARNESS_MAIN
