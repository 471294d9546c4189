// SPDX-License-Identifier: MIT
/*
 * The host's half of vtile-vm: starts the machine, hands init the command, relays its streams and
 * ends with its status.
 *
 * Usage: vtile-supervisor TIMEOUT COUNT QEMU-ARGUMENT... CMD...
 *
 * Each direction has a thread that may block for as long as its reader likes, so that the main
 * thread is always free to take a signal or the time-out.
 */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <termios.h>
#include <unistd.h>

#include "channel.h"
#include "machine.h"

/* From the output thread to the main one. */
#define SIGNAL_STARTED SIGUSR1
#define SIGNAL_DRAINED SIGUSR2

static struct machine machine;
static struct start start;
static struct termios saved_terminal;
static bool terminal_is_raw;
static atomic_int command_status = -1;
static atomic_int output_error;

static bool same_file(int a, int b)
{
	struct stat first, second;

	return !fstat(a, &first) && !fstat(b, &second) && first.st_dev == second.st_dev &&
	       first.st_ino == second.st_ino;
}

static void describe_streams(void)
{
	char unused;

	/* A closed stream's number must not go to one of our own files. */
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++) {
		if (fcntl(fd, F_GETFD) < 0)
			open("/dev/null", O_RDWR);
	}

	/* A background job's reads from the terminal then fail, rather than stop it. */
	signal(SIGTTIN, SIG_IGN);
	start.terminal = isatty(STDIN_FILENO) && isatty(STDOUT_FILENO) &&
			 !read(STDIN_FILENO, &unused, 0);
	start.merged = same_file(STDOUT_FILENO, STDERR_FILENO);
	start.umask = umask(0);
	umask(start.umask);
	ioctl(STDIN_FILENO, TIOCGWINSZ, &start.window);
}

/* Keys go to the guest's terminal, except Ctrl-\, which can end even a guest that hangs. */
static void make_terminal_raw(void)
{
	struct termios raw;

	if (!start.terminal || tcgetattr(STDIN_FILENO, &saved_terminal))
		return;
	raw = saved_terminal;
	cfmakeraw(&raw);
	raw.c_lflag |= ISIG;
	raw.c_cc[VINTR] = _POSIX_VDISABLE;
	raw.c_cc[VSUSP] = _POSIX_VDISABLE;
	terminal_is_raw = !tcsetattr(STDIN_FILENO, TCSANOW, &raw);
}

static void send_strings(enum message_type type, char *const *strings)
{
	for (; *strings; strings++)
		send_message(machine.channel, type, *strings, strlen(*strings));
}

static void *relay_input(void *command)
{
	struct pollfd sources[] = {
		{ .fd = STDIN_FILENO, .events = POLLIN },
		{ .events = POLLIN },
	};
	char *directory[] = { getcwd(NULL, 0), NULL };
	struct signalfd_siginfo info;
	struct winsize window;
	sigset_t resize;

	send_strings(MESSAGE_ARGUMENT, command);
	send_strings(MESSAGE_VARIABLE, environ);
	send_strings(MESSAGE_DIRECTORY, directory);
	send_message(machine.channel, MESSAGE_START, &start, sizeof(start));
	free(directory[0]);

	sigemptyset(&resize);
	sigaddset(&resize, SIGWINCH);
	sources[1].fd = signalfd(-1, &resize, 0);
	for (;;) {
		poll(sources, 2, -1);
		if (sources[0].revents && !forward(STDIN_FILENO, machine.channel, MESSAGE_STDIN))
			break;
		if (sources[1].revents && read(sources[1].fd, &info, sizeof(info)) > 0 &&
		    !ioctl(STDIN_FILENO, TIOCGWINSZ, &window))
			send_message(machine.channel, MESSAGE_RESIZE, &window, sizeof(window));
	}
	send_message(machine.channel, MESSAGE_STDIN, NULL, 0);
	return NULL;
}

static void *relay_output(void *unused)
{
	static struct message message;

	while (!output_error && receive_message(machine.channel, &message)) {
		int fd = message.type == MESSAGE_STDOUT ? STDOUT_FILENO : STDERR_FILENO;

		if (message.type == MESSAGE_EXIT) {
			command_status = (uint8_t)message.bytes[0];
			break;
		}
		if (message.type == MESSAGE_STARTED)
			kill(getpid(), SIGNAL_STARTED);
		else if (!write_all(fd, message.bytes, message.size))
			output_error = errno;
	}
	shutdown(machine.channel, SHUT_WR);
	kill(getpid(), SIGNAL_DRAINED);
	return NULL;
}

/* Returns the signal that cut the run short, or 0. */
static int supervise(const sigset_t *signals)
{
	bool drained = false;

	while (!output_error && (machine_running(&machine) || !drained)) {
		int number = sigwaitinfo(signals, NULL);

		if (number == SIGNAL_STARTED)
			make_terminal_raw();
		else if (number == SIGNAL_DRAINED)
			drained = true;
		else if (number > 0 && number != SIGCHLD)
			return number;
	}
	return 0;
}

static int conclude(int ending_signal, unsigned int timeout)
{
	if (ending_signal == SIGALRM) {
		machine_show_console(&machine);
		errx(EXIT_TIMEOUT, "timed out after %u seconds", timeout);
	}
	if (ending_signal)
		return 128 + ending_signal;
	if (output_error == EPIPE)
		return 128 + SIGPIPE;
	if (output_error)
		errx(EXIT_MACHINE, "cannot write the output: %s", strerror(output_error));
	if (command_status >= 0 && !machine.qemu_status && !machine_panicked(&machine))
		return command_status;

	machine_show_console(&machine);
	if (WIFSIGNALED(machine.qemu_status))
		errx(EXIT_MACHINE, "QEMU died: %s", strsignal(WTERMSIG(machine.qemu_status)));
	if (machine.qemu_status)
		errx(EXIT_MACHINE, "QEMU failed");
	if (machine_panicked(&machine))
		errx(EXIT_MACHINE, "the guest's kernel warned or panicked");
	errx(EXIT_MACHINE, "the guest stopped before the command ended");
}

/* Blocks the signals that the main thread waits for, which it returns, and two that it does not. */
static sigset_t block_signals(void)
{
	static const int endings[] = { SIGHUP, SIGINT, SIGQUIT, SIGTERM };
	sigset_t awaited, blocked;

	sigemptyset(&awaited);
	sigaddset(&awaited, SIGALRM);
	sigaddset(&awaited, SIGCHLD);
	sigaddset(&awaited, SIGNAL_STARTED);
	sigaddset(&awaited, SIGNAL_DRAINED);
	for (size_t i = 0; i < sizeof(endings) / sizeof(*endings); i++) {
		struct sigaction action;

		/* Respect nohup. */
		if (!sigaction(endings[i], NULL, &action) && action.sa_handler != SIG_IGN)
			sigaddset(&awaited, endings[i]);
	}
	blocked = awaited;
	sigaddset(&blocked, SIGPIPE);
	sigaddset(&blocked, SIGWINCH);
	sigprocmask(SIG_BLOCK, &blocked, NULL);
	return awaited;
}

int main(int argc, char **argv)
{
	int qemu_argc = argc > 2 ? (int)strtol(argv[2], NULL, 10) : 0;
	pthread_t input, output;

	program_invocation_short_name = (char *)"vtile-vm";
	if (qemu_argc < 1 || qemu_argc >= argc - 3)
		errx(EXIT_MACHINE, "vtile-supervisor is started by tools/vtile-vm");

	unsigned int timeout = strtoul(argv[1], NULL, 10);
	sigset_t signals = block_signals();

	describe_streams();
	machine_start(&machine, qemu_argc, argv + 3);
	alarm(timeout);
	if (pthread_create(&input, NULL, relay_input, argv + 3 + qemu_argc) ||
	    pthread_create(&output, NULL, relay_output, NULL))
		errx(EXIT_MACHINE, "cannot start a thread");

	int ending_signal = supervise(&signals);

	machine_stop(&machine);
	if (terminal_is_raw)
		tcsetattr(STDIN_FILENO, TCSANOW, &saved_terminal);
	return conclude(ending_signal, timeout);
}
