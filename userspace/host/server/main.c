// SPDX-License-Identifier: MIT
/* Usage: vtile-host-server PROPERTIES PARAMETERS CMD..., or --list. tools/vtile-host runs it. */

#include <signal.h>
#include <spawn.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "buffer.h"
#include "queue.h"

#define COMPILER "vtile-shader-compiler"

struct device device = { .params = VTILE_PARAMS_DEFAULTS };

static struct {
	pid_t pid;
	bool ended;
	int status;
} command;

static void list_settings(void)
{
	char help[VT_ERROR_SIZE];
	const char *name;

	puts("Device properties (-d):");
	for (unsigned int i = 0; vt_settings_describe(i, &name, help); i++)
		printf("  %-22s %s\n", name, help);

	puts("Driver parameters (-m):");
#define LIST_PARAMETER(name, initial, least, greatest, meaning) \
	printf("  %-22s %s (%u to %u, default %u)\n", #name, meaning, least, greatest, initial);
	VTILE_PARAMS(LIST_PARAMETER)
}

static void set_property(char *name, const char *value)
{
	char error[VT_ERROR_SIZE];

	if (!vt_settings_set(&device.settings, name, value, error))
		die(error);
}

static void set_parameter(char *name, const char *value)
{
	char error[VTILE_PARAM_ERROR_SIZE];

	/* As for any module, a dash stands for an underscore. */
	if (vtile_params_set(&device.params, g_strdelimit(name, "-", '_'), value, error))
		die(error);
}

static void set_each(char *list, void (*set)(char *name, const char *value))
{
	while (list && *list) {
		char *value = strsep(&list, ",");
		char *name = strsep(&value, "=");

		set(name, value ?: "");
	}
}

static void create_device(char *properties, char *parameters)
{
	g_autofree char *compiler = g_find_program_in_path(COMPILER);
	char error[MAX(VT_ERROR_SIZE, VTILE_PARAM_ERROR_SIZE)];
	const struct vt_settings *settings = &device.settings;

	vt_settings_init(&device.settings);
	set_each(properties, set_property);
	set_each(parameters, set_parameter);
	if (!vt_settings_check(settings, error) || vtile_params_check(&device.params, error))
		die(error);
	if (!compiler)
		die(COMPILER " is not on the PATH");

	device.counter_slots = VTILE_COUNTER_SLOTS(settings->gpcs * settings->sms_per_gpc);
	device.limits.portion = vt_settings_tile_portion(settings);
	device.limits.raster_min = VT_RASTER_TILE_MIN;
	device.limits.raster_max = VT_RASTER_TILE_MAX;
	vt_settings_tile_grid(settings, &device.limits.columns, &device.limits.rows);
	vtile_tiling_init(&device.last_sizing, &device.limits, &device.params);

	device.engine = vt_engine_create(settings, compiler, error);
	if (!device.engine)
		die(error);
}

static void reap_children(struct source *source)
{
	struct signalfd_siginfo info;
	int status;
	pid_t pid;

	if (read(source->fd, &info, sizeof(info)) < 0)
		die_errno("signalfd");

	/* The shader compiler is another thread's child, and the engine's to wait for. */
	while ((pid = waitpid(-1, &status, WNOHANG | __WNOTHREAD)) > 0) {
		if (pid != command.pid)
			continue;
		command.ended = true;
		command.status = status;
		if (WIFSIGNALED(status))
			queue_abandon();
	}
}

/* Before any thread starts. The terminal's signals are the command's to act on. */
static void block_signals(sigset_t *original)
{
	static struct source children = { .ready = reap_children };
	sigset_t set;

	sigemptyset(&set);
	sigaddset(&set, SIGCHLD);
	children.fd = signalfd(-1, &set, SFD_CLOEXEC);
	loop_add(&children);

	sigaddset(&set, SIGINT);
	sigaddset(&set, SIGQUIT);
	sigaddset(&set, SIGPIPE);
	sigprocmask(SIG_BLOCK, &set, original);
}

static void start_command(char **arguments, const sigset_t *mask)
{
	posix_spawnattr_t attributes;

	/* Yama lets a process reach the memory of its descendants only, so keep the orphans. */
	prctl(PR_SET_CHILD_SUBREAPER, 1);

	posix_spawnattr_init(&attributes);
	posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
	posix_spawnattr_setsigmask(&attributes, mask);
	errno = posix_spawnp(&command.pid, arguments[0], NULL, &attributes, arguments, environ);
	if (errno)
		die_errno(arguments[0]);
	posix_spawnattr_destroy(&attributes);
}

/* Each buffer takes a descriptor. */
static void raise_descriptor_limit(void)
{
	struct rlimit limit;

	getrlimit(RLIMIT_NOFILE, &limit);
	limit.rlim_cur = limit.rlim_max;
	setrlimit(RLIMIT_NOFILE, &limit);
}

int main(int argc, char **argv)
{
	sigset_t original_mask;

	if (argc == 2 && !strcmp(argv[1], "--list")) {
		list_settings();
		return 0;
	}
	if (argc < 4)
		die("this program is for tools/vtile-host to run");

	loop_init();
	block_signals(&original_mask);
	create_device(argv[1], argv[2]);
	buffers_init();
	debugfs_init();
	nodes_create();
	calls_listen();
	queue_start();
	start_command(argv + 3, &original_mask);
	raise_descriptor_limit();

	g_mutex_lock(&device.lock);
	while (!command.ended)
		loop_iterate();
	queue_stop();
	g_mutex_unlock(&device.lock);

	vt_engine_destroy(device.engine);
	return WIFSIGNALED(command.status) ? 128 + WTERMSIG(command.status) :
					     WEXITSTATUS(command.status);
}
