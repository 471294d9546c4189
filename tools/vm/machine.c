// SPDX-License-Identifier: MIT
#include <err.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

#include "machine.h"

/* Enough for a warning with its registers and backtrace. */
#define CONSOLE_LINES 100
#define FIRST_PASSED_FD 3
#define MAX_PASSED_FDS 3

static int checked(int result, const char *what)
{
	if (result < 0)
		err(EXIT_MACHINE, "%s", what);
	return result;
}

/* The child finds @fds at 3, 4 and so on. It keeps stderr, to say why it cannot start. */
static pid_t spawn(const char *const *argv, const int *fds, int count)
{
	pid_t parent = getpid(), pid = checked(fork(), "fork");
	int moved[MAX_PASSED_FDS];
	sigset_t none;

	if (pid)
		return pid;

	prctl(PR_SET_PDEATHSIG, SIGKILL);
	if (getppid() != parent)
		_exit(EXIT_MACHINE);
	/* The terminal's signals are for the supervisor alone. */
	setsid();
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);

	for (int i = 0; i < count; i++)
		moved[i] = fcntl(fds[i], F_DUPFD, FIRST_PASSED_FD + count);
	for (int i = 0; i < count; i++)
		dup2(moved[i], FIRST_PASSED_FD + i);
	dup2(checked(open("/dev/null", O_RDONLY), "/dev/null"), STDIN_FILENO);
	dup2(STDERR_FILENO, STDOUT_FILENO);
	closefrom(FIRST_PASSED_FD + count);

	execv(argv[0], (char *const *)argv);
	err(EXIT_MACHINE, "%s", argv[0]);
}

/* Serves the root as this process sees it, and returns a connection for QEMU. */
static int start_file_server(struct machine *machine)
{
	int listener = checked(socket(AF_UNIX, SOCK_STREAM, 0), "socket");
	int client = checked(socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0), "socket");
	struct sockaddr_un address = { .sun_family = AF_UNIX };
	socklen_t size = sizeof(address);
	char uid[64], gid[64];
	const char *const argv[] = {
		"/usr/libexec/virtiofsd",
		"--fd=3",
		"--shared-dir=/",
		"--sandbox=none",
		"--log-level=error",
		uid,
		gid,
		NULL,
	};

	/* The kernel picks a name. Only the first client is served, and the queue holds one. */
	checked(bind(listener, &address, sizeof(address.sun_family)), "bind");
	checked(getsockname(listener, &address, &size), "getsockname");
	checked(listen(listener, 0), "listen");
	checked(connect(client, &address, size), "connect");

	/* The guest's root is the user. */
	snprintf(uid, sizeof(uid), "--translate-uid=map:0:%u:1", geteuid());
	snprintf(gid, sizeof(gid), "--translate-gid=map:0:%u:1", getegid());
	machine->file_server = spawn(argv, &listener, 1);
	close(listener);
	return client;
}

void machine_start(struct machine *machine, int argc, char **argv)
{
	static const char *const wiring[][2] = {
		{ "-chardev", "socket,id=root,fd=3" },
		{ "-device", "vhost-user-fs-pci,chardev=root,tag=root" },
		{ "-chardev", "socket,id=channel,fd=4" },
		{ "-device", "virtio-serial-pci,max_ports=2" },
		{ "-device", "virtserialport,chardev=channel,nr=1" },
		{ "-serial", "file:/proc/self/fd/5" },
	};
	const char **full = calloc(1, (argc + 1) * sizeof(*full) + sizeof(wiring));
	int root = start_file_server(machine);
	int channel[2];

	if (!full)
		err(EXIT_MACHINE, "calloc");
	memcpy(mempcpy(full, argv, argc * sizeof(*full)), wiring, sizeof(wiring));

	checked(socketpair(AF_UNIX, SOCK_STREAM, 0, channel), "socketpair");
	machine->channel = channel[0];
	machine->console = checked(memfd_create("console", 0), "memfd_create");
	machine->qemu = spawn(full, (int[]){ root, channel[1], machine->console }, MAX_PASSED_FDS);
	close(root);
	close(channel[1]);
	free(full);
}

bool machine_running(struct machine *machine)
{
	if (machine->qemu && waitpid(machine->qemu, &machine->qemu_status, WNOHANG))
		machine->qemu = 0;
	return machine->qemu;
}

static void end_process(pid_t *pid)
{
	if (!*pid)
		return;
	kill(-*pid, SIGKILL);
	kill(*pid, SIGKILL);
	waitpid(*pid, NULL, 0);
	*pid = 0;
}

void machine_stop(struct machine *machine)
{
	end_process(&machine->qemu);
	end_process(&machine->file_server);
}

/* Returns the console's last bytes as a string. */
static char *read_console(const struct machine *machine)
{
	static char text[32 * 1024];
	off_t start = lseek(machine->console, 0, SEEK_END) - (off_t)sizeof(text) + 1;
	ssize_t size = pread(machine->console, text, sizeof(text) - 1, start > 0 ? start : 0);
	char *end = text;

	for (ssize_t i = 0; i < size; i++) {
		if (text[i] && text[i] != '\r')
			*end++ = text[i];
	}
	*end = '\0';
	return text;
}

bool machine_panicked(const struct machine *machine)
{
	return strstr(read_console(machine), "] Kernel panic - not syncing");
}

void machine_show_console(const struct machine *machine)
{
	static const char after_warning[] = "panic_on_taint set ...\n";
	char *text = read_console(machine), *start = strstr(text, after_warning);

	/* The panic that follows a warning only repeats its backtrace. */
	start = start ? start + strlen(after_warning) : strchr(text, '\0');
	*start = '\0';
	for (int lines = 0; start > text; start--) {
		if (start[-1] == '\n' && lines++ == CONSOLE_LINES)
			break;
	}
	fputs(start, stderr);
}
