/* SPDX-License-Identifier: MIT */
#ifndef VTILE_HOST_CALL_H
#define VTILE_HOST_CALL_H

#include <linux/ioctl.h>

#include "loop.h"
#include "protocol.h"

/* A handler's result: the reply comes when the call's wait ends. */
#define CALL_BLOCKED 2

/* A client thread's connection, and the one call that it can be making. */
struct call {
	struct source source;
	pid_t pid;
	struct host_request request;
	struct host_reply reply;
	int reply_fd;
	union { /* what an ioctl is for, until its handler returns */
		struct file *file;
		struct buffer *buffer;
	};
	struct wait *wait;
	size_t result_size;
	_Alignas(uint64_t) char argument[_IOC_SIZEMASK + 1];
};

struct ioctl_handler {
	unsigned int command;
	int (*handle)(struct call *call, void *argument);
};

void calls_listen(void);
void call_finish(struct call *call, int result);

/* Copies the argument in and runs @handler. call_finish() copies it back. */
int call_ioctl(struct call *call, const struct ioctl_handler *handler);

/* The same for the one of @count handlers whose command is exactly the call's. */
int call_ioctl_from(struct call *call, const struct ioctl_handler *handlers, size_t count);

int copy_from_user(const struct call *call, void *to, uint64_t from, size_t size);
int copy_to_user(const struct call *call, uint64_t to, const void *from, size_t size);
bool call_is_capable(const struct call *call, unsigned int capability);

/* Returns a duplicate of the caller's descriptor @fd, if /proc shows it as @name. */
int call_get_fd_named(const struct call *call, int fd, const char *name);
struct export *call_get_export(const struct call *call, int fd,
			       void (*release)(struct export *export));

/*
 * Gives @fd away to the caller, or passes it on as the error that it is. An ioctl names the
 * @field of its argument that receives the number. Of @flags, only O_CLOEXEC counts.
 */
int call_return_fd(struct call *call, int fd, const __s32 *field, int flags);

#endif /* VTILE_HOST_CALL_H */
