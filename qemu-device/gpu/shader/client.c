// SPDX-License-Identifier: MIT

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "gpu/shader/client.h"

#define MAX_CODE_SIZE (16u << 20)
/* The compiler limits its own CPU time. This is for one that is stopped or starved. */
#define MAX_SECONDS 60
#define POLL_MILLISECONDS 10

/* The compiler inherits no descriptor, signal state or environment. Returns an errno. */
static int spawn(struct vt_compiler *compiler, int socket)
{
	char *arguments[] = { compiler->path, NULL }, *environment[] = { NULL };
	posix_spawn_file_actions_t actions;
	posix_spawnattr_t attributes;
	sigset_t none, all;
	int error = ENOMEM;

	sigemptyset(&none);
	sigfillset(&all);
	posix_spawnattr_init(&attributes);
	posix_spawnattr_setsigmask(&attributes, &none);
	posix_spawnattr_setsigdefault(&attributes, &all);
	/* In its own group, it does not get the terminal's signals, which the parent may handle. */
	posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF |
						      POSIX_SPAWN_SETPGROUP);
	posix_spawn_file_actions_init(&actions);
	if (!posix_spawn_file_actions_adddup2(&actions, socket, STDIN_FILENO) &&
	    !posix_spawn_file_actions_adddup2(&actions, compiler->messages, STDERR_FILENO) &&
	    !posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO) &&
	    !posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1))
		error = posix_spawn(&compiler->pid, compiler->path, &actions, &attributes,
				    arguments, environment);
	posix_spawn_file_actions_destroy(&actions);
	posix_spawnattr_destroy(&attributes);
	return error;
}

/* Returns an errno. */
static int connect_and_spawn(struct vt_compiler *compiler)
{
	int sockets[2], error;

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets))
		return errno;
	compiler->socket = sockets[0];
	error = spawn(compiler, sockets[1]);
	if (error)
		close(sockets[0]);
	close(sockets[1]);
	return error;
}

static bool start(struct vt_compiler *compiler)
{
	int error;

	compiler->messages = memfd_create("vtile-compiler-messages", MFD_CLOEXEC);
	error = compiler->messages < 0 ? errno : connect_and_spawn(compiler);
	if (!error)
		return true;

	snprintf(compiler->cause, sizeof(compiler->cause), "cannot start %s: %s", compiler->path,
		 strerror(error));
	if (compiler->messages >= 0)
		close(compiler->messages);
	compiler->pid = 0;
	return false;
}

/* Its own first line says most, and failing that, how it ended. */
static void find_cause(struct vt_compiler *compiler, int status)
{
	char *cause = compiler->cause;
	ssize_t size = pread(compiler->messages, cause, sizeof(compiler->cause) - 1, 0);

	if (size > 0) {
		cause[size] = '\0';
		cause[strcspn(cause, "\n")] = '\0';
	} else {
		snprintf(cause, sizeof(compiler->cause), "the shader compiler gave no answer: %s",
			 WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "it exited");
	}
}

void vt_compiler_stop(struct vt_compiler *compiler)
{
	int status = 0;

	if (!compiler->pid)
		return;
	/* If the program reaps children itself, the pid may no longer be ours to kill. */
	if (waitpid(compiler->pid, &status, WNOHANG) == 0) {
		kill(compiler->pid, SIGKILL);
		TEMP_FAILURE_RETRY(waitpid(compiler->pid, &status, 0));
	}
	find_cause(compiler, status);
	close(compiler->socket);
	close(compiler->messages);
	compiler->pid = 0;
}

static time_t seconds_now(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec;
}

/* Sends @data if @event is POLLOUT, or else receives it. */
static bool transfer(struct vt_compiler *compiler, short event, void *data, size_t size,
		     time_t deadline)
{
	struct pollfd socket = { .fd = compiler->socket, .events = event };

	while (size) {
		ssize_t done = event == POLLOUT ?
				       send(socket.fd, data, size, MSG_DONTWAIT | MSG_NOSIGNAL) :
				       recv(socket.fd, data, size, MSG_DONTWAIT);

		if (done > 0) {
			data = (char *)data + done;
			size -= done;
			continue;
		}
		if (!done || errno != EAGAIN || *compiler->fault || seconds_now() >= deadline)
			return false;
		++*compiler->progress;
		poll(&socket, 1, POLL_MILLISECONDS);
	}
	return true;
}

static enum vtile_fault receive_code(struct vt_compiler *compiler, struct vt_code *code,
				     time_t deadline)
{
	uint32_t size;
	void *start;

	if (!transfer(compiler, POLLIN, &size, sizeof(size), deadline) || size > MAX_CODE_SIZE)
		return VTILE_FAULT_COMPILER;
	start = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (start == MAP_FAILED)
		return VTILE_FAULT_MEMORY;
	if (!transfer(compiler, POLLIN, start, size, deadline) ||
	    mprotect(start, size, PROT_READ | PROT_EXEC)) {
		munmap(start, size);
		return VTILE_FAULT_COMPILER;
	}
	*code = (struct vt_code){ start, size };
	return VTILE_FAULT_NONE;
}

static enum vtile_fault attempt(struct vt_compiler *compiler,
				const struct vt_compile_request *request, const void *shader,
				struct vt_code *code, time_t deadline)
{
	enum vtile_fault fault = VTILE_FAULT_COMPILER;
	uint32_t reason;

	if ((compiler->pid || start(compiler)) &&
	    transfer(compiler, POLLOUT, (void *)request, sizeof(*request), deadline) &&
	    transfer(compiler, POLLOUT, (void *)shader, request->shader_size, deadline))
		fault = receive_code(compiler, code, deadline);
	if (!fault)
		return VTILE_FAULT_NONE;

	vt_compiler_stop(compiler);
	reason = *compiler->fault;
	return reason ? reason : fault;
}

enum vtile_fault vt_compiler_run(struct vt_compiler *compiler,
				 const struct vt_compile_request *request, const void *shader,
				 struct vt_code *code)
{
	time_t deadline = seconds_now() + MAX_SECONDS;
	bool fresh = !compiler->pid;
	enum vtile_fault fault = attempt(compiler, request, shader, code, deadline);

	/* An older process may have died of something other than this kernel. */
	if (fault == VTILE_FAULT_COMPILER && !fresh)
		fault = attempt(compiler, request, shader, code, deadline);
	return fault;
}
