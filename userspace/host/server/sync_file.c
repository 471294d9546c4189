// SPDX-License-Identifier: MIT
/* A sync file is a pipe that gets a byte when its fence signals, so poll() needs no help. */

#include "sync_file.h"

#include <fcntl.h>
#include <linux/sync_file.h>
#include <unistd.h>

#include "wait.h"

struct sync_file {
	struct export export;
	struct fence *fence;
	struct wait *wait;
};

static void sync_file_release(struct export *export)
{
	struct sync_file *file = container_of(export, struct sync_file, export);

	g_clear_pointer(&file->wait, wait_free);
	fence_put(file->fence);
	g_free(file);
}

static int make_readable(struct sync_file *file)
{
	return write(file->export.source.fd, "", 1) < 0 ? -errno : 0;
}

static int fence_signalled(struct wait *wait, int result)
{
	struct sync_file *file = wait->data;

	file->wait = NULL;
	return make_readable(file);
}

int sync_file_return(struct call *call, struct fence *fence, const __s32 *field)
{
	struct sync_file *file = g_new0(struct sync_file, 1);
	int fd = export_open(&file->export, sync_file_release);

	if (fd < 0) {
		g_free(file);
		return fd;
	}

	file->fence = fence_get(fence);
	if (fence_poll(fence))
		make_readable(file);
	else
		file->wait = wait_notify(fence, fence_signalled, file);
	return call_return_fd(call, fd, field, O_CLOEXEC);
}

static struct fence *fence_of(struct export *export)
{
	return export ? container_of(export, struct sync_file, export)->fence : NULL;
}

struct fence *sync_file_fence(const struct call *call, int fd)
{
	return fence_of(call_get_export(call, fd, sync_file_release));
}

static struct fence *own_fence(const struct call *call)
{
	return fence_of(export_find(call->request.inode, sync_file_release));
}

static int merge_ioctl(struct call *call, void *argument)
{
	struct sync_merge_data *args = argument;
	struct fence *other, *both;
	int error;

	if (args->flags || args->pad)
		return -EINVAL;
	other = sync_file_fence(call, args->fd2);
	if (!other)
		return -ENOENT;

	both = fence_join(own_fence(call), other);
	error = sync_file_return(call, both, &args->fence);
	fence_put(both);
	return error;
}

static int info_ioctl(struct call *call, void *argument)
{
	struct sync_fence_info info = { .obj_name = "vtile", .driver_name = "vtile" };
	struct fence *fence = own_fence(call);
	struct sync_file_info *args = argument;
	size_t size = args->num_fences ? sizeof(info) : 0;

	if (args->flags || args->pad)
		return -EINVAL;
	if (fence_poll(fence)) {
		info.status = fence->error ?: 1;
		info.timestamp_ns = fence->timestamp;
	}

	g_strlcpy(args->name, info.obj_name, sizeof(args->name));
	args->status = info.status;
	args->num_fences = 1;
	return copy_to_user(call, args->sync_fence_info, &info, size);
}

/* A deadline is a hint to raise clocks, and this GPU has none. */
static int set_deadline_ioctl(struct call *call, void *argument)
{
	const struct sync_set_deadline *args = argument;

	return args->pad ? -EINVAL : 0;
}

int sync_file_ioctl(struct call *call)
{
	static const struct ioctl_handler handlers[] = {
		{ SYNC_IOC_MERGE, merge_ioctl },
		{ SYNC_IOC_FILE_INFO, info_ioctl },
		{ SYNC_IOC_SET_DEADLINE, set_deadline_ioctl },
	};

	if (!own_fence(call))
		return HOST_FOREIGN;
	return call_ioctl_from(call, handlers, G_N_ELEMENTS(handlers));
}
