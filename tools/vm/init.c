// SPDX-License-Identifier: MIT
/*
 * The guest's first process: mounts the kernel's file systems, loads the driver and runs the
 * host's command. Its own errors go to the console, whose last lines the host then shows.
 */
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <poll.h>
#include <pthread.h>
#include <pty.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/reboot.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <unistd.h>

#include "channel.h"

#define STREAMS 3

struct command {
	char **argv;
	char *directory;
	struct start start;
	pid_t pid;
	int status;
	int theirs[STREAMS]; /* stdin, stdout and stderr as the command holds them */
	int ours[STREAMS];
};

static int channel;

static _Noreturn void power_off(void)
{
	tcdrain(STDERR_FILENO);
	reboot(RB_POWER_OFF);
	abort();
}

static void check(bool ok, const char *what)
{
	if (ok)
		return;
	fprintf(stderr, "init: %s: %m\n", what);
	power_off();
}

static void mount_file_systems(void)
{
	static const char *const mounts[][2] = {
		{ "proc", "/proc" },
		{ "sysfs", "/sys" },
		{ "debugfs", "/sys/kernel/debug" },
		{ "tracefs", "/sys/kernel/tracing" },
		{ "devtmpfs", "/dev" },
		{ "devpts", "/dev/pts" },
		{ "tmpfs", "/dev/shm" },
	};
	static const char *const links[][2] = {
		{ "/proc/self/fd", "/dev/fd" },
		{ "fd/0", "/dev/stdin" },
		{ "fd/1", "/dev/stdout" },
		{ "fd/2", "/dev/stderr" },
	};
	struct utsname system;
	char modules[128];

	for (size_t i = 0; i < sizeof(mounts) / sizeof(*mounts); i++) {
		mkdir(mounts[i][1], 0755);
		check(!mount(mounts[i][0], mounts[i][1], mounts[i][0], 0, NULL), mounts[i][1]);
	}
	for (size_t i = 0; i < sizeof(links) / sizeof(*links); i++)
		check(!symlink(links[i][0], links[i][1]), links[i][1]);

	/* The kernel turns the unknown "modules=" on its command line into a variable. */
	uname(&system);
	snprintf(modules, sizeof(modules), "/lib/modules/%s", system.release);
	check(!mount(getenv("modules"), modules, NULL, MS_BIND, NULL), modules);
}

static void load_driver(void)
{
	pid_t pid = fork();
	int status;

	if (!pid) {
		execl("/usr/sbin/modprobe", "modprobe", "vtile", NULL);
		_exit(127);
	}
	check(waitpid(pid, &status, 0) == pid, "modprobe");
	if (status)
		power_off();
}

/* The port appears, and then connects, some time after its device is probed. */
static void open_channel(void)
{
	struct pollfd port = { .events = POLLIN };
	glob_t found;

	while (glob("/dev/vport*p1", 0, NULL, &found))
		usleep(1000);
	channel = open(found.gl_pathv[0], O_RDWR | O_CLOEXEC);
	check(channel >= 0, found.gl_pathv[0]);
	globfree(&found);

	port.fd = channel;
	while (poll(&port, 1, -1) != 1 || (port.revents & POLLHUP))
		usleep(1000);
}

static void receive_command(struct command *command)
{
	static struct message message;
	size_t argc = 0;

	clearenv();
	for (;;) {
		check(receive_message(channel, &message), "receiving the command");
		if (message.type == MESSAGE_START)
			break;

		char *text = strdup(message.bytes);

		check(text, "receiving the command");
		if (message.type == MESSAGE_VARIABLE) {
			putenv(text);
		} else if (message.type == MESSAGE_DIRECTORY) {
			command->directory = text;
		} else {
			command->argv = reallocarray(command->argv, argc + 2, sizeof(char *));
			check(command->argv, "receiving the command");
			command->argv[argc++] = text;
			command->argv[argc] = NULL;
		}
	}
	check(command->argv && command->directory, "receiving the command");
	command->start = message.start;
}

static void open_streams(struct command *command)
{
	int *theirs = command->theirs, *ours = command->ours;

	for (int fd = 0; fd < STREAMS; fd++) {
		int ends[2];

		if (fd == STDERR_FILENO && command->start.merged) {
			theirs[fd] = dup(theirs[STDOUT_FILENO]);
			ours[fd] = -1;
		} else if (fd == STDIN_FILENO && command->start.terminal) {
			check(!openpty(&ours[fd], &theirs[fd], NULL, NULL, &command->start.window),
			      "openpty");
		} else if (fd == STDOUT_FILENO && command->start.terminal) {
			theirs[fd] = dup(theirs[STDIN_FILENO]);
			ours[fd] = ours[STDIN_FILENO];
		} else {
			check(!pipe(ends), "pipe");
			theirs[fd] = ends[fd != STDIN_FILENO];
			ours[fd] = ends[fd == STDIN_FILENO];
		}
	}
}

static _Noreturn void execute(const struct command *command)
{
	setsid();
	for (int fd = 0; fd < STREAMS; fd++)
		dup2(command->theirs[fd], fd);
	closefrom(STREAMS);
	if (command->start.terminal)
		ioctl(STDIN_FILENO, TIOCSCTTY, 0);
	umask(command->start.umask);

	if (chdir(command->directory)) {
		fprintf(stderr, "vtile-vm: %s: %m\n", command->directory);
		_exit(125);
	}
	execvp(command->argv[0], command->argv);
	int status = errno == ENOENT ? 127 : 126;

	fprintf(stderr, "vtile-vm: %s: %m\n", command->argv[0]);
	_exit(status);
}

/* Runs until the host closes the channel. Input that the command does not want is dropped. */
static void *relay_input(void *data)
{
	static struct message message;
	const struct command *command = data;
	int fd = command->ours[STDIN_FILENO];

	while (receive_message(channel, &message)) {
		if (message.type == MESSAGE_RESIZE)
			ioctl(fd, TIOCSWINSZ, &message.window);
		else if (message.size)
			write_all(fd, message.bytes, message.size);
		else if (!command->start.terminal)
			close(fd);
	}
	return NULL;
}

/* Reaps orphans, and ends whatever outlives the command, so that its streams close. */
static void *reap(void *data)
{
	struct command *command = data;
	int status;
	pid_t pid;

	while ((pid = wait(&status)) > 0) {
		if (pid != command->pid)
			continue;
		command->status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
		kill(-1, SIGKILL);
	}
	return NULL;
}

static void relay_output(const struct command *command)
{
	struct pollfd streams[] = {
		{ .fd = command->ours[STDOUT_FILENO], .events = POLLIN },
		{ .fd = command->ours[STDERR_FILENO], .events = POLLIN },
	};

	while (streams[0].fd >= 0 || streams[1].fd >= 0) {
		poll(streams, 2, -1);
		for (int i = 0; i < 2; i++) {
			if (streams[i].revents &&
			    !forward(streams[i].fd, channel, MESSAGE_STDOUT + i))
				streams[i].fd = -1;
		}
	}
}

int main(void)
{
	static struct command command;
	pthread_t input, reaper;

	mount_file_systems();
	load_driver();
	open_channel();
	receive_command(&command);
	open_streams(&command);

	command.pid = fork();
	check(command.pid >= 0, "fork");
	if (!command.pid)
		execute(&command);
	for (int fd = 0; fd < STREAMS; fd++)
		close(command.theirs[fd]);
	send_message(channel, MESSAGE_STARTED, NULL, 0);

	signal(SIGPIPE, SIG_IGN);
	check(!pthread_create(&input, NULL, relay_input, &command), "pthread_create");
	check(!pthread_create(&reaper, NULL, reap, &command), "pthread_create");
	relay_output(&command);
	pthread_join(reaper, NULL);

	sync();
	send_message(channel, MESSAGE_EXIT, &(uint8_t){ command.status }, 1);
	pthread_join(input, NULL);
	power_off();
}
