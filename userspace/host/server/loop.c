// SPDX-License-Identifier: MIT

#include "loop.h"

#include <fcntl.h>
#include <sys/epoll.h>
#include <sys/stat.h>
#include <unistd.h>

#include "queue.h"
#include "wait.h"

static int epoll;
static GHashTable *exports; /* by inode */

void loop_init(void)
{
	epoll = epoll_create1(EPOLL_CLOEXEC);
	if (epoll < 0)
		die_errno("epoll");
	exports = g_hash_table_new(g_int64_hash, g_int64_equal);
}

void loop_add(struct source *source)
{
	struct epoll_event event = { .events = EPOLLIN, .data.ptr = source };

	if (epoll_ctl(epoll, EPOLL_CTL_ADD, source->fd, &event))
		die_errno("epoll");
}

void loop_close(struct source *source)
{
	epoll_ctl(epoll, EPOLL_CTL_DEL, source->fd, NULL);
	close(source->fd);
}

void loop_iterate(void)
{
	int64_t watch = queue_watch(), expiry = waits_deadline();
	int64_t deadline = MIN(watch, expiry), left = deadline - now_ns();
	struct timespec timeout = {};
	struct epoll_event event;
	int count;

	if (left > 0)
		timeout = (struct timespec){ left / NS_PER_SECOND, left % NS_PER_SECOND };

	/* One event at a time, because serving it may free another's source. */
	g_mutex_unlock(&device.lock);
	count = epoll_pwait2(epoll, &event, 1, deadline == NEVER ? NULL : &timeout, NULL);
	if (count < 0 && errno != EINTR)
		die_errno("epoll_pwait2");
	g_mutex_lock(&device.lock);

	if (count > 0) {
		struct source *source = event.data.ptr;

		source->ready(source);
	}
	waits_settle();
}

/* The write end of a pipe is only ever reported for having lost its readers. */
static void export_closed(struct source *source)
{
	struct export *export = container_of(source, struct export, source);

	g_hash_table_remove(exports, &export->inode);
	loop_close(source);
	export->release(export);
}

int export_open(struct export *export, void (*release)(struct export *export))
{
	struct stat status;
	int ends[2];

	if (pipe2(ends, O_CLOEXEC))
		return -errno;

	/* Pipes count against a quota by their capacity, and these carry one byte at most. */
	fcntl(ends[1], F_SETPIPE_SZ, 1);
	fstat(ends[1], &status);
	*export = (struct export){ { ends[1], export_closed }, status.st_ino, release };
	g_hash_table_insert(exports, &export->inode, export);
	loop_add(&export->source);
	return ends[0];
}

struct export *export_find(uint64_t inode, void (*release)(struct export *export))
{
	struct export *export = g_hash_table_lookup(exports, &inode);

	return export && export->release == release ? export : NULL;
}
