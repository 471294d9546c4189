// SPDX-License-Identifier: MIT
/* Each thread has a connection of its own, so that one that waits holds up no other. */

#include "channel.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdbool.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

/* Clear of the numbers that programs and shell scripts pick for themselves. */
#define LOWEST_FD 100

struct channel {
	int fd;
	ino_t inode;
	pid_t pid;
	bool busy;
};

static __thread struct channel thread_channel;
static pthread_key_t exit_key;

/* The program may have closed our descriptor and reused its number. */
static bool is_open(const struct channel *channel)
{
	struct stat status;

	return channel->pid && !fstat(channel->fd, &status) && S_ISSOCK(status.st_mode) &&
	       status.st_ino == channel->inode;
}

static void channel_close(void *pointer)
{
	struct channel *channel = pointer;

	if (is_open(channel))
		close(channel->fd);
	*channel = (struct channel){};
}

static void create_exit_key(void)
{
	pthread_key_create(&exit_key, channel_close);
}

static int channel_open(struct channel *channel)
{
	static const struct sockaddr_un address = { AF_UNIX, HOST_SOCKET };
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	int fd = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);
	struct stat status;
	int moved;

	if (fd < 0)
		return -errno;
	if (TEMP_FAILURE_RETRY(connect(fd, &address, sizeof(address))) || fstat(fd, &status)) {
		close(fd);
		return -ENODEV;
	}

	moved = fcntl(fd, F_DUPFD_CLOEXEC, LOWEST_FD);
	if (moved >= 0) {
		close(fd);
		fd = moved;
	}
	*channel = (struct channel){ .fd = fd, .inode = status.st_ino, .pid = getpid() };

	pthread_once(&once, create_exit_key);
	pthread_setspecific(exit_key, channel);
	return 0;
}

static int receive_reply(const struct channel *channel, int *fd)
{
	_Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(*fd))];
	struct host_reply reply;
	struct msghdr message = {
		.msg_iov = &(struct iovec){ &reply, sizeof(reply) },
		.msg_iovlen = 1,
		.msg_control = control,
		.msg_controllen = sizeof(control),
	};

	if (TEMP_FAILURE_RETRY(recvmsg(channel->fd, &message, MSG_CMSG_CLOEXEC)) != sizeof(reply))
		return -ENODEV;
	if (message.msg_flags & MSG_CTRUNC)
		return -EMFILE;
	if (!CMSG_FIRSTHDR(&message))
		return reply.result;

	memcpy(fd, CMSG_DATA(CMSG_FIRSTHDR(&message)), sizeof(*fd));
	if (reply.inherit)
		fcntl(*fd, F_SETFD, 0);
	if (reply.fd_address)
		*(int *)reply.fd_address = *fd;
	return reply.result;
}

int channel_call(const struct host_request *request, int *fd)
{
	struct channel *channel = &thread_channel;
	int result;

	*fd = -1;

	/* It is still busy if a signal handler jumped out of a call, whose reply may yet come. */
	if (channel->busy || channel->pid != getpid() || !is_open(channel)) {
		channel_close(channel);
		result = channel_open(channel);
		if (result)
			return result;
	}

	channel->busy = true;
	if (TEMP_FAILURE_RETRY(send(channel->fd, request, sizeof(*request), MSG_NOSIGNAL)) < 0)
		result = -ENODEV;
	else
		result = receive_reply(channel, fd);
	channel->busy = false;
	return result;
}
