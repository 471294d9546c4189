// SPDX-License-Identifier: MIT
/* A reader gets a snapshot. A writer gets a file whose growth asks for the counters to be cleared. */

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "call.h"

static int clear_requests;

void debugfs_init(void)
{
	clear_requests = memfd_create("counters", MFD_CLOEXEC);
	if (clear_requests < 0)
		die_errno("memfd_create");
}

/* Every use of the totals starts here, so a write takes effect as soon as it has returned. */
__u64 *debugfs_counters(void)
{
	if (lseek(clear_requests, 0, SEEK_END) > 0 && !ftruncate(clear_requests, 0))
		memset(device.counters, 0, sizeof(device.counters));
	return device.counters;
}

static void append(void *text, const char *line)
{
	g_string_append(text, line);
}

static int return_snapshot(struct call *call, const GString *text, int flags)
{
	int memfd = memfd_create("debugfs", MFD_CLOEXEC);
	int fd = -ENOMEM;

	if (memfd < 0)
		return -errno;
	if (write(memfd, text->str, text->len) == (ssize_t)text->len)
		fd = fd_reopen(memfd, O_RDONLY);
	close(memfd);
	return call_return_fd(call, fd, NULL, flags);
}

int debugfs_open_counters(struct call *call, int flags)
{
	g_autoptr(GString) text = g_string_new(NULL);

	if ((flags & O_ACCMODE) == O_RDWR)
		return -EINVAL;
	if ((flags & O_ACCMODE) == O_WRONLY)
		return call_return_fd(call, fd_reopen(clear_requests, O_WRONLY), NULL, flags);

	vtile_print_counters(debugfs_counters(), device.counter_slots, device.settings.model,
			     append, text);
	return return_snapshot(call, text, flags);
}

int debugfs_open_tiling(struct call *call, int flags)
{
	g_autoptr(GString) text = g_string_new(NULL);

	if ((flags & O_ACCMODE) != O_RDONLY)
		return -EACCES;
	vtile_print_tiling(device.last_sizing.values, append, text);
	return return_snapshot(call, text, flags);
}
