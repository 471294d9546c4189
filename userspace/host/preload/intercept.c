// SPDX-License-Identifier: MIT
/*
 * The C library's calls that reach the device. open(), stat() and mmap() make the real call first
 * and look further only if its result could come from one of the server's files.
 */

#undef _FILE_OFFSET_BITS
#undef _FORTIFY_SOURCE

#include <dlfcn.h>
#include <drm.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/dma-buf.h>
#include <linux/sync_file.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "channel.h"

#define EXPORT __attribute__((visibility("default")))

/* On a 64-bit host, the large-file variant of a function is the same function. */
#define EXPORT_AS(name, function)                                  \
	EXPORT extern typeof(function) name##_alias __asm__(#name) \
		__attribute__((alias(#function), copy(function)))

#define NEXT(function)                                                          \
	({                                                                      \
		static typeof(function) *_Atomic next;                          \
		if (!next)                                                      \
			next = (typeof(function) *)dlsym(RTLD_NEXT, #function); \
		(typeof(function) *)next;                                       \
	})

static int fail(int result)
{
	errno = -result;
	return -1;
}

static enum host_node marked_node(mode_t mode, time_t seconds, long nanoseconds)
{
	return (S_ISSOCK(mode) || S_ISFIFO(mode)) && seconds == HOST_MARK ? nanoseconds :
									    HOST_NODE_NONE;
}

static enum host_node node_of(const struct stat *status)
{
	return marked_node(status->st_mode, status->st_mtim.tv_sec, status->st_mtim.tv_nsec);
}

static mode_t node_mode(enum host_node node, mode_t mode)
{
	return node == HOST_NODE_RENDER ? S_IFCHR | 0666 : S_IFREG | (mode & ~S_IFMT);
}

static int real_stat(int directory, const char *path, struct stat *status, int flags)
{
	return (int)syscall(SYS_newfstatat, directory, path, status, flags);
}

static int real_fstat(int fd, struct stat *status)
{
	return (int)syscall(SYS_fstat, fd, status);
}

static int disguise(int result, struct stat *status)
{
	enum host_node node = result ? HOST_NODE_NONE : node_of(status);

	if (node)
		status->st_mode = node_mode(node, status->st_mode);
	if (node == HOST_NODE_RENDER)
		status->st_rdev = makedev(HOST_NODE_MAJOR, HOST_NODE_MINOR);
	return result;
}

static int host_fstatat(int directory, const char *path, struct stat *status, int flags)
{
	return disguise(real_stat(directory, path, status, flags), status);
}
EXPORT_AS(fstatat, host_fstatat);
EXPORT_AS(fstatat64, host_fstatat);

static int host_stat(const char *path, struct stat *status)
{
	return host_fstatat(AT_FDCWD, path, status, 0);
}
EXPORT_AS(stat, host_stat);
EXPORT_AS(stat64, host_stat);

static int host_lstat(const char *path, struct stat *status)
{
	return host_fstatat(AT_FDCWD, path, status, AT_SYMLINK_NOFOLLOW);
}
EXPORT_AS(lstat, host_lstat);
EXPORT_AS(lstat64, host_lstat);

static int host_fstat(int fd, struct stat *status)
{
	return disguise(real_fstat(fd, status), status);
}
EXPORT_AS(fstat, host_fstat);
EXPORT_AS(fstat64, host_fstat);

static int host_statx(int directory, const char *path, int flags, unsigned int mask,
		      struct statx *status)
{
	enum host_node node;

	if (syscall(SYS_statx, directory, path, flags, mask | STATX_TYPE | STATX_MTIME, status))
		return -1;

	node = marked_node(status->stx_mode, status->stx_mtime.tv_sec, status->stx_mtime.tv_nsec);
	if (node)
		status->stx_mode = node_mode(node, status->stx_mode);
	if (node == HOST_NODE_RENDER) {
		status->stx_rdev_major = HOST_NODE_MAJOR;
		status->stx_rdev_minor = HOST_NODE_MINOR;
	}
	return 0;
}
EXPORT_AS(statx, host_statx);

/* Follows an open that failed with ENXIO, as that of any socket does. */
static int open_node(int directory, const char *path, int flags)
{
	struct host_request request = { .operation = HOST_OPEN, .open.flags = flags };
	struct stat status;
	int result, fd;

	if (real_stat(directory, path, &status, 0) || !node_of(&status))
		return fail(-ENXIO);

	request.open.node = node_of(&status);
	result = channel_call(&request, &fd);
	return result ? fail(result) : fd;
}

static int open_any(int directory, const char *path, int flags, mode_t mode)
{
	int fd = NEXT(openat)(directory, path, flags, mode);

	return fd < 0 && errno == ENXIO ? open_node(directory, path, flags) : fd;
}

static mode_t mode_argument(int flags, va_list arguments)
{
	return flags & O_CREAT || (flags & O_TMPFILE) == O_TMPFILE ? va_arg(arguments, mode_t) : 0;
}

static int host_openat(int directory, const char *path, int flags, ...)
{
	va_list arguments;
	mode_t mode;

	va_start(arguments, flags);
	mode = mode_argument(flags, arguments);
	va_end(arguments);
	return open_any(directory, path, flags, mode);
}
EXPORT_AS(openat, host_openat);
EXPORT_AS(openat64, host_openat);
EXPORT_AS(__openat_2, host_openat);
EXPORT_AS(__openat64_2, host_openat);

static int host_open(const char *path, int flags, ...)
{
	va_list arguments;
	mode_t mode;

	va_start(arguments, flags);
	mode = mode_argument(flags, arguments);
	va_end(arguments);
	return open_any(AT_FDCWD, path, flags, mode);
}
EXPORT_AS(open, host_open);
EXPORT_AS(open64, host_open);
EXPORT_AS(__open_2, host_open);
EXPORT_AS(__open64_2, host_open);

static FILE *host_fopen(const char *path, const char *mode)
{
	FILE *stream = NEXT(fopen)(path, mode);
	int flags, fd;

	if (stream || errno != ENXIO)
		return stream;

	flags = mode[0] == 'r' ? O_RDONLY : O_WRONLY;
	if (strchr(mode, '+'))
		flags = O_RDWR;
	fd = open_node(AT_FDCWD, path, strchr(mode, 'e') ? flags | O_CLOEXEC : flags);
	if (fd < 0)
		return NULL;

	/* The pipe that stands for a render node is open for reading only. */
	stream = fdopen(fd, flags == O_RDWR ? "r" : mode);
	if (!stream)
		close(fd);
	return stream;
}
EXPORT_AS(fopen, host_fopen);
EXPORT_AS(fopen64, host_fopen);

/* Render nodes, sync files and syncobjs are pipes, and a dma-buf is a memfd. */
static bool may_be_served(int fd, unsigned int command, struct stat *status)
{
	unsigned int type = _IOC_TYPE(command);

	if (type != DRM_IOCTL_BASE && type != SYNC_IOC_MAGIC && type != DMA_BUF_BASE)
		return false;
	if (real_fstat(fd, status))
		return false;
	return type == DMA_BUF_BASE ? S_ISREG(status->st_mode) : S_ISFIFO(status->st_mode);
}

static int host_ioctl(int fd, unsigned long command, ...)
{
	struct stat status;
	va_list arguments;
	uint64_t argument;

	va_start(arguments, command);
	argument = va_arg(arguments, uint64_t);
	va_end(arguments);

	if (may_be_served(fd, command, &status)) {
		const struct host_request request = {
			.operation = HOST_IOCTL,
			.fd = fd,
			.inode = status.st_ino,
			.ioctl = { (unsigned int)command, argument },
		};
		int returned_fd;
		int result = channel_call(&request, &returned_fd);

		if (result != HOST_FOREIGN)
			return result ? fail(result) : 0;
	}
	return (int)syscall(SYS_ioctl, fd, command, argument);
}
EXPORT_AS(ioctl, host_ioctl);

/* Not through dlsym(), which may allocate: allocators call mmap() while they start up. */
static void *real_mmap(void *address, size_t size, int protection, int flags, int fd, off_t offset)
{
	return (void *)syscall(SYS_mmap, address, size, protection, flags, fd, offset);
}

static void *host_mmap(void *address, size_t size, int protection, int flags, int fd, off_t offset)
{
	void *mapping = real_mmap(address, size, protection, flags, fd, offset);
	struct host_request request = { .operation = HOST_MMAP, .mmap = { offset, size } };
	struct stat status;
	int result, memfd;

	if (mapping != MAP_FAILED || (errno != ENODEV && errno != EACCES))
		return mapping;
	if (real_fstat(fd, &status) || node_of(&status) != HOST_NODE_RENDER)
		return MAP_FAILED;

	request.inode = status.st_ino;
	result = flags & MAP_SHARED ? channel_call(&request, &memfd) : -EINVAL;
	if (result) {
		fail(result);
		return MAP_FAILED;
	}
	mapping = real_mmap(address, size, protection, flags, memfd, 0);
	close(memfd);
	return mapping;
}
EXPORT_AS(mmap, host_mmap);
EXPORT_AS(mmap64, host_mmap);
