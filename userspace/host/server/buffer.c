// SPDX-License-Identifier: MIT

#include "buffer.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define MEMFD_NAME "vtile-buffer"

/* A buffer that could shrink would fault under the GPU's threads. */
#define SEALS (F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL)

static GHashTable *by_inode, *by_id;

void buffers_init(void)
{
	by_inode = g_hash_table_new(g_int64_hash, g_int64_equal);
	by_id = g_hash_table_new(g_int64_hash, g_int64_equal);
}

struct buffer *buffer_find(uint64_t id)
{
	return g_hash_table_lookup(by_id, &id);
}

struct buffer *buffer_get(struct buffer *buffer)
{
	buffer->references++;
	return buffer;
}

void buffer_put(struct buffer *buffer)
{
	if (--buffer->references)
		return;
	g_hash_table_remove(by_inode, &buffer->inode);
	g_hash_table_remove(by_id, &buffer->id);
	fence_put(buffer->writers);
	fence_put(buffer->users);
	close(buffer->memfd);
	g_free(buffer);
}

/* Takes over @memfd. */
static struct buffer *adopt(int memfd)
{
	static uint64_t last_id;
	struct buffer *buffer;
	struct stat status;

	fstat(memfd, &status);
	buffer = g_hash_table_lookup(by_inode, &status.st_ino);
	if (buffer) {
		close(memfd);
		return buffer_get(buffer);
	}

	buffer = g_new0(struct buffer, 1);
	buffer->memfd = memfd;
	buffer->inode = status.st_ino;
	buffer->id = ++last_id;
	buffer->size = status.st_size;
	g_hash_table_insert(by_inode, &buffer->inode, buffer);
	g_hash_table_insert(by_id, &buffer->id, buffer);
	return buffer_get(buffer);
}

int buffer_create(uint64_t size, struct buffer **buffer)
{
	int memfd = memfd_create(MEMFD_NAME, MFD_CLOEXEC | MFD_ALLOW_SEALING);

	if (memfd < 0)
		return -ENOMEM;
	if (ftruncate(memfd, (off_t)size) || fcntl(memfd, F_ADD_SEALS, SEALS)) {
		close(memfd);
		return -ENOMEM;
	}
	*buffer = adopt(memfd);
	return 0;
}

int buffer_import(const struct call *call, int fd, struct buffer **buffer)
{
	int copy = call_get_fd_named(call, fd, "/memfd:" MEMFD_NAME " (deleted)");
	int memfd;

	if (copy < 0)
		return copy;

	/* The GPU may write a buffer that the CPU may only read. */
	memfd = (fcntl(copy, F_GET_SEALS) & SEALS) == SEALS ? fd_reopen(copy, O_RDWR) : -EINVAL;
	close(copy);
	if (memfd < 0)
		return memfd;
	*buffer = adopt(memfd);
	return 0;
}

void buffer_add_fence(struct buffer *buffer, struct fence *fence, bool write)
{
	fence_accumulate(&buffer->users, fence);
	if (write)
		fence_accumulate(&buffer->writers, fence);
}
