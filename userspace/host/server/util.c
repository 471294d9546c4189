// SPDX-License-Identifier: MIT

#include <fcntl.h>
#include <stdlib.h>
#include <time.h>

#include "device.h"

int64_t now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * NS_PER_SECOND + now.tv_nsec;
}

char *fd_path(int fd)
{
	return g_strdup_printf("/proc/self/fd/%d", fd);
}

int fd_reopen(int fd, int flags)
{
	g_autofree char *path = fd_path(fd);
	int copy = open(path, flags | O_CLOEXEC);

	return copy < 0 ? -errno : copy;
}

void die(const char *message)
{
	fprintf(stderr, "vtile-host: %s\n", message);
	exit(LAUNCHER_FAILURE);
}

void die_errno(const char *what)
{
	die(g_strdup_printf("%s: %s", what, g_strerror(errno)));
}
