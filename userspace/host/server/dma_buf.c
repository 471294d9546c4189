// SPDX-License-Identifier: MIT
/* The ioctls of an exported buffer. */

#include <linux/dma-buf.h>

#include "gem.h"
#include "sync_file.h"
#include "wait.h"

static bool valid_access(uint64_t flags)
{
	return flags && !(flags & ~DMA_BUF_SYNC_RW);
}

static int sync_ioctl(struct call *call, void *argument)
{
	const struct dma_buf_sync *args = argument;

	if (!valid_access(args->flags & ~DMA_BUF_SYNC_END))
		return -EINVAL;
	if (args->flags & DMA_BUF_SYNC_END)
		return 0;
	return wait_block_on_fence(
		call, buffer_dependency(call->buffer, args->flags & DMA_BUF_SYNC_WRITE), NEVER);
}

static int export_sync_file_ioctl(struct call *call, void *argument)
{
	struct dma_buf_export_sync_file *args = argument;
	struct fence *fence;
	int error;

	if (!valid_access(args->flags))
		return -EINVAL;

	fence = buffer_dependency(call->buffer, args->flags & DMA_BUF_SYNC_WRITE);
	fence = fence && !fence_poll(fence) ? fence_get(fence) : fence_new_signalled();
	error = sync_file_return(call, fence, &args->fd);
	fence_put(fence);
	return error;
}

static int release_buffer(struct wait *wait, int result)
{
	buffer_put(wait->data);
	return result;
}

static int import_sync_file_ioctl(struct call *call, void *argument)
{
	const struct dma_buf_import_sync_file *args = argument;
	struct fence *fence = sync_file_fence(call, args->fd);

	if (!valid_access(args->flags) || !fence)
		return -EINVAL;
	buffer_add_fence(call->buffer, fence, args->flags & DMA_BUF_SYNC_WRITE);

	/* The buffer must not be forgotten while it has a pending fence. */
	wait_notify(fence, release_buffer, buffer_get(call->buffer));
	return 0;
}

int dma_buf_ioctl(struct call *call)
{
	static const struct ioctl_handler handlers[] = {
		{ DMA_BUF_IOCTL_SYNC, sync_ioctl },
		{ DMA_BUF_IOCTL_EXPORT_SYNC_FILE, export_sync_file_ioctl },
		{ DMA_BUF_IOCTL_IMPORT_SYNC_FILE, import_sync_file_ioctl },
	};
	int result;

	if (buffer_import(call, call->request.fd, &call->buffer))
		return HOST_FOREIGN;
	result = call_ioctl_from(call, handlers, G_N_ELEMENTS(handlers));
	buffer_put(call->buffer);
	return result;
}
