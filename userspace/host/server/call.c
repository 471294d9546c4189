// SPDX-License-Identifier: MIT

#include "call.h"

#include <fcntl.h>
#include <linux/capability.h>
#include <linux/dma-buf.h>
#include <linux/sync_file.h>
#include <sys/pidfd.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/un.h>
#include <unistd.h>

#include "file.h"
#include "gem.h"
#include "sync_file.h"
#include "wait.h"

static int copy_result(ssize_t copied, size_t size)
{
	if (copied < 0)
		return -errno;
	return (size_t)copied == size ? 0 : -EFAULT;
}

int copy_from_user(const struct call *call, void *to, uint64_t from, size_t size)
{
	const struct iovec local = { to, size }, remote = { (void *)from, size };

	return size ? copy_result(process_vm_readv(call->pid, &local, 1, &remote, 1, 0), size) : 0;
}

int copy_to_user(const struct call *call, uint64_t to, const void *from, size_t size)
{
	const struct iovec local = { (void *)from, size }, remote = { (void *)to, size };

	return size ? copy_result(process_vm_writev(call->pid, &local, 1, &remote, 1, 0), size) : 0;
}

bool call_is_capable(const struct call *call, unsigned int capability)
{
	struct __user_cap_header_struct header = { _LINUX_CAPABILITY_VERSION_3, call->pid };
	struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3] = {};

	return !syscall(SYS_capget, &header, sets) &&
	       sets[CAP_TO_INDEX(capability)].effective & CAP_TO_MASK(capability);
}

static int call_get_fd(const struct call *call, int fd)
{
	int process = pidfd_open(call->pid, 0);
	int result;

	if (process < 0)
		return -errno;
	result = pidfd_getfd(process, fd, 0);
	if (result < 0)
		result = -errno;
	close(process);
	return result;
}

int call_get_fd_named(const struct call *call, int fd, const char *name)
{
	int copy = call_get_fd(call, fd);
	g_autofree char *path = NULL;
	g_autofree char *target = NULL;

	if (copy < 0)
		return copy;
	path = fd_path(copy);
	target = g_file_read_link(path, NULL);
	if (!g_strcmp0(target, name))
		return copy;
	close(copy);
	return -EINVAL;
}

struct export *call_get_export(const struct call *call, int fd,
			       void (*release)(struct export *export))
{
	int copy = call_get_fd(call, fd);
	struct stat status;

	if (copy < 0)
		return NULL;
	fstat(copy, &status);
	close(copy);
	return S_ISFIFO(status.st_mode) ? export_find(status.st_ino, release) : NULL;
}

int call_return_fd(struct call *call, int fd, const __s32 *field, int flags)
{
	if (fd < 0)
		return fd;

	call->reply_fd = fd;
	call->reply.inherit = !(flags & O_CLOEXEC);
	if (field) {
		size_t offset = (const char *)field - call->argument;

		if (offset + sizeof(*field) > call->result_size)
			return -EINVAL;
		call->reply.fd_address = call->request.ioctl.argument + offset;
	}
	return 0;
}

/* As in DRM, the caller's structure may be shorter or longer than ours. */
int call_ioctl(struct call *call, const struct ioctl_handler *handler)
{
	unsigned int command = call->request.ioctl.command;
	unsigned int direction = _IOC_DIR(command & handler->command);
	int error;

	memset(call->argument, 0, MAX(_IOC_SIZE(command), _IOC_SIZE(handler->command)));
	error = copy_from_user(call, call->argument, call->request.ioctl.argument,
			       direction & _IOC_WRITE ? _IOC_SIZE(command) : 0);
	if (error)
		return error;

	call->result_size = direction & _IOC_READ ? _IOC_SIZE(command) : 0;
	return handler->handle(call, call->argument);
}

int call_ioctl_from(struct call *call, const struct ioctl_handler *handlers, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (handlers[i].command == call->request.ioctl.command)
			return call_ioctl(call, &handlers[i]);
	return -ENOTTY;
}

void call_finish(struct call *call, int result)
{
	_Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(int))] = {};
	struct msghdr message = {
		.msg_iov = &(struct iovec){ &call->reply, sizeof(call->reply) },
		.msg_iovlen = 1,
	};
	int error = copy_to_user(call, call->request.ioctl.argument, call->argument,
				 call->result_size);

	call->reply.result = error ?: result;
	if (call->reply_fd >= 0 && !call->reply.result) {
		struct cmsghdr *header = (struct cmsghdr *)control;

		header->cmsg_len = CMSG_LEN(sizeof(int));
		header->cmsg_level = SOL_SOCKET;
		header->cmsg_type = SCM_RIGHTS;
		memcpy(CMSG_DATA(header), &call->reply_fd, sizeof(int));
		message.msg_control = control;
		message.msg_controllen = sizeof(control);
	}

	/* A caller that cannot be answered must not wait for ever. */
	if (sendmsg(call->source.fd, &message, MSG_DONTWAIT) < 0)
		shutdown(call->source.fd, SHUT_RDWR);
	if (call->reply_fd >= 0)
		close(call->reply_fd);
}

static int serve_open(struct call *call)
{
	int flags = (int)call->request.open.flags;

	switch (call->request.open.node) {
	case HOST_NODE_RENDER:
		return file_open(call, flags);
	case HOST_NODE_COUNTERS:
		return debugfs_open_counters(call, flags);
	case HOST_NODE_TILING:
		return debugfs_open_tiling(call, flags);
	default:
		return -ENXIO;
	}
}

static int serve_ioctl(struct call *call)
{
	switch (_IOC_TYPE(call->request.ioctl.command)) {
	case DRM_IOCTL_BASE:
		return file_ioctl(call);
	case SYNC_IOC_MAGIC:
		return sync_file_ioctl(call);
	case DMA_BUF_BASE:
		return dma_buf_ioctl(call);
	default:
		return HOST_FOREIGN;
	}
}

static int serve(struct call *call)
{
	call->reply = (struct host_reply){};
	call->reply_fd = -1;
	call->result_size = 0;

	switch (call->request.operation) {
	case HOST_OPEN:
		return serve_open(call);
	case HOST_IOCTL:
		return serve_ioctl(call);
	case HOST_MMAP:
		return gem_mmap(call);
	default:
		return -EINVAL;
	}
}

static void call_ready(struct source *source)
{
	struct call *call = container_of(source, struct call, source);
	int result;

	/* A blocked caller says nothing, so then it has hung up. */
	if (call->wait ||
	    read(source->fd, &call->request, sizeof(call->request)) != sizeof(call->request)) {
		g_clear_pointer(&call->wait, wait_free);
		loop_close(source);
		g_free(call);
		return;
	}

	result = serve(call);

	/* What the call has signalled must be visible by the time that it returns. */
	waits_settle();
	if (result != CALL_BLOCKED)
		call_finish(call, result);
}

/* Given up when descriptors run out, so that a new client can be refused rather than left to hang. */
static int spare_fd;

static void accept_client(struct source *listener)
{
	int fd = accept4(listener->fd, NULL, NULL, SOCK_CLOEXEC);
	struct ucred peer;
	struct call *call;

	if (fd < 0) {
		close(spare_fd);
		close(accept(listener->fd, NULL, NULL));
		spare_fd = fcntl(listener->fd, F_DUPFD_CLOEXEC, 0);
		return;
	}

	getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){ sizeof(peer) });
	call = g_new0(struct call, 1);
	call->source = (struct source){ fd, call_ready };
	call->pid = peer.pid;
	loop_add(&call->source);
}

void calls_listen(void)
{
	static const struct sockaddr_un address = { AF_UNIX, HOST_SOCKET };
	static struct source listener = { .ready = accept_client };

	listener.fd = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
	if (listener.fd < 0 || bind(listener.fd, &address, sizeof(address)) ||
	    chmod(HOST_SOCKET, 0666) || listen(listener.fd, SOMAXCONN))
		die_errno(HOST_SOCKET);
	spare_fd = fcntl(listener.fd, F_DUPFD_CLOEXEC, 0);
	loop_add(&listener);
}
