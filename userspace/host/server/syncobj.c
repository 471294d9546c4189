// SPDX-License-Identifier: MIT
/* The DRM core's syncobj ioctls, with the error codes of Linux 6.12. */

#include "syncobj.h"

#include <fcntl.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "file.h"
#include "sync_file.h"
#include "wait.h"

#define MAX_HANDLES (1 << 20)
#define TRANSFER_TIMEOUT (5 * NS_PER_SECOND)

#define WAIT_FLAGS                                                                  \
	(DRM_SYNCOBJ_WAIT_FLAGS_WAIT_ALL | DRM_SYNCOBJ_WAIT_FLAGS_WAIT_FOR_SUBMIT | \
	 DRM_SYNCOBJ_WAIT_FLAGS_WAIT_DEADLINE)

struct syncobj_export {
	struct export export;
	struct syncobj *syncobj;
};

static struct syncobj *syncobj_get(struct syncobj *syncobj)
{
	syncobj->references++;
	return syncobj;
}

void syncobj_put(struct syncobj *syncobj)
{
	if (--syncobj->references)
		return;
	fence_put(syncobj->fence);
	g_free(syncobj);
}

static struct syncobj *hold(struct syncobj *syncobj)
{
	syncobj->holders++;
	return syncobj_get(syncobj);
}

void syncobj_handle_close(void *syncobj)
{
	((struct syncobj *)syncobj)->holders--;
	syncobj_put(syncobj);
}

/* Takes over the reference to @fence. */
static void replace_fence(struct syncobj *syncobj, struct fence *fence)
{
	fence_put(syncobj->fence);
	syncobj->fence = fence;
}

void syncobj_attach(struct syncobj *syncobj, struct fence *fence, uint64_t point)
{
	replace_fence(syncobj,
		      point ? fence_add_point(syncobj->fence, fence, point) : fence_get(fence));
}

static struct syncobj *find(const struct call *call, uint32_t handle)
{
	return ids_find(&call->file->syncobjs, handle);
}

int syncobj_create_ioctl(struct call *call, void *argument)
{
	struct drm_syncobj_create *args = argument;
	struct syncobj *syncobj;

	if (args->flags & ~DRM_SYNCOBJ_CREATE_SIGNALED)
		return -EINVAL;

	syncobj = g_new0(struct syncobj, 1);
	if (args->flags)
		syncobj->fence = fence_new_signalled();
	args->handle = ids_add(&call->file->syncobjs, hold(syncobj));
	return 0;
}

int syncobj_destroy_ioctl(struct call *call, void *argument)
{
	const struct drm_syncobj_destroy *args = argument;

	return !args->pad && ids_remove(&call->file->syncobjs, args->handle) ? 0 : -EINVAL;
}

static void export_release(struct export *export)
{
	struct syncobj_export *exported = container_of(export, struct syncobj_export, export);

	syncobj_handle_close(exported->syncobj);
	g_free(exported);
}

int syncobj_handle_to_fd_ioctl(struct call *call, void *argument)
{
	struct drm_syncobj_handle *args = argument;
	struct syncobj *syncobj = find(call, args->handle);
	struct syncobj_export *exported;
	int fd;

	if (args->pad || args->flags & ~DRM_SYNCOBJ_HANDLE_TO_FD_FLAGS_EXPORT_SYNC_FILE)
		return -EINVAL;
	if (!syncobj)
		return args->flags ? -ENOENT : -EINVAL;
	if (args->flags)
		return syncobj->fence ? sync_file_return(call, syncobj->fence, &args->fd) : -EINVAL;

	exported = g_new(struct syncobj_export, 1);
	fd = export_open(&exported->export, export_release);
	if (fd < 0)
		g_free(exported);
	else
		exported->syncobj = hold(syncobj);
	return call_return_fd(call, fd, &args->fd, O_CLOEXEC);
}

static int import_sync_file(struct call *call, const struct drm_syncobj_handle *args)
{
	struct fence *fence = sync_file_fence(call, args->fd);
	struct syncobj *syncobj = find(call, args->handle);

	if (!fence)
		return -EINVAL;
	if (!syncobj)
		return -ENOENT;
	syncobj_attach(syncobj, fence, 0);
	return 0;
}

int syncobj_fd_to_handle_ioctl(struct call *call, void *argument)
{
	struct drm_syncobj_handle *args = argument;
	struct export *export;

	if (args->pad || args->flags & ~DRM_SYNCOBJ_FD_TO_HANDLE_FLAGS_IMPORT_SYNC_FILE)
		return -EINVAL;
	if (args->flags)
		return import_sync_file(call, args);

	export = call_get_export(call, args->fd, export_release);
	if (!export)
		return -EINVAL;
	args->handle = ids_add(&call->file->syncobjs,
			       hold(container_of(export, struct syncobj_export, export)->syncobj));
	return 0;
}

/* Looks up an array of handles and, unless @points is zero, their points, as a wait's entries. */
static int read_entries(const struct call *call, uint64_t handles, uint64_t points, uint32_t count,
			struct wait **list)
{
	uint32_t *handle;
	uint64_t *point;
	int error;

	if (!count)
		return -EINVAL;
	if (count > MAX_HANDLES)
		return -ENOMEM;

	handle = g_new(uint32_t, count);
	point = g_new0(uint64_t, count);
	error = copy_from_user(call, handle, handles, count * sizeof(*handle));
	for (uint32_t i = 0; !error && i < count; i++)
		error = find(call, handle[i]) ? 0 : -ENOENT;
	if (!error && points)
		error = copy_from_user(call, point, points, count * sizeof(*point));

	*list = error ? NULL : wait_new(count, 0, NEVER);
	for (uint32_t i = 0; !error && i < count; i++)
		(*list)->entries[i] = (struct wait_entry){ NULL, syncobj_get(find(call, handle[i])),
							   point[i] };
	g_free(handle);
	g_free(point);
	return error;
}

static int report_first_ready(struct wait *wait, int result)
{
	if (!result)
		*(uint32_t *)wait->data = wait->first_ready;
	return result;
}

static int wait_for_points(struct call *call, const struct drm_syncobj_timeline_wait *args,
			   uint32_t *first_ready)
{
	bool patient = args->flags & (DRM_SYNCOBJ_WAIT_FLAGS_WAIT_FOR_SUBMIT |
				      DRM_SYNCOBJ_WAIT_FLAGS_WAIT_AVAILABLE);
	struct wait *wait;
	int error;

	if (!args->count_handles)
		return 0;
	error = read_entries(call, args->handles, args->points, args->count_handles, &wait);
	if (error)
		return error;

	for (struct wait_entry *entry = wait->entries; entry < wait->entries + wait->count;
	     entry++) {
		entry->fence = fence_find_point(entry->syncobj->fence, entry->point);
		if (!entry->fence && !patient) {
			wait_free(wait);
			return -EINVAL;
		}
	}

	wait->flags = args->flags;
	wait->deadline = MAX(args->timeout_nsec, 0);
	wait->done = report_first_ready;
	wait->data = first_ready;
	return wait_block(wait, call);
}

int syncobj_wait_ioctl(struct call *call, void *argument)
{
	struct drm_syncobj_wait *args = argument;
	const struct drm_syncobj_timeline_wait timeline = {
		.handles = args->handles,
		.timeout_nsec = args->timeout_nsec,
		.count_handles = args->count_handles,
		.flags = args->flags,
	};

	if (args->flags & ~WAIT_FLAGS)
		return -EINVAL;
	return wait_for_points(call, &timeline, &args->first_signaled);
}

int syncobj_timeline_wait_ioctl(struct call *call, void *argument)
{
	struct drm_syncobj_timeline_wait *args = argument;

	if (args->flags & ~(WAIT_FLAGS | DRM_SYNCOBJ_WAIT_FLAGS_WAIT_AVAILABLE))
		return -EINVAL;
	return wait_for_points(call, args, &args->first_signaled);
}

/* Attaches @fence to each syncobj, and takes over the reference to it. */
static int attach_to_all(struct call *call, uint64_t handles, uint64_t points, uint32_t count,
			 struct fence *fence)
{
	struct wait *list;
	int error = read_entries(call, handles, points, count, &list);

	if (!error) {
		for (uint32_t i = 0; i < count; i++)
			syncobj_attach(list->entries[i].syncobj, fence, list->entries[i].point);
		wait_free(list);
	}
	fence_put(fence);
	return error;
}

int syncobj_reset_ioctl(struct call *call, void *argument)
{
	const struct drm_syncobj_array *args = argument;

	if (args->pad)
		return -EINVAL;
	return attach_to_all(call, args->handles, 0, args->count_handles, NULL);
}

int syncobj_signal_ioctl(struct call *call, void *argument)
{
	const struct drm_syncobj_array *args = argument;

	if (args->pad)
		return -EINVAL;
	return attach_to_all(call, args->handles, 0, args->count_handles, fence_new_signalled());
}

int syncobj_timeline_signal_ioctl(struct call *call, void *argument)
{
	const struct drm_syncobj_timeline_array *args = argument;

	if (args->flags)
		return -EINVAL;
	return attach_to_all(call, args->handles, args->points, args->count_handles,
			     fence_new_signalled());
}

int syncobj_query_ioctl(struct call *call, void *argument)
{
	const struct drm_syncobj_timeline_array *args = argument;
	uint64_t *points;
	struct wait *list;
	int error;

	if (args->flags & ~DRM_SYNCOBJ_QUERY_FLAGS_LAST_SUBMITTED)
		return -EINVAL;
	error = read_entries(call, args->handles, 0, args->count_handles, &list);
	if (error)
		return error;

	points = g_new(uint64_t, list->count);
	for (uint32_t i = 0; i < list->count; i++) {
		struct fence *timeline = list->entries[i].syncobj->fence;

		points[i] = args->flags && timeline ? timeline->point :
						      fence_signalled_point(timeline);
	}
	wait_free(list);
	error = copy_to_user(call, args->points, points, args->count_handles * sizeof(*points));
	g_free(points);
	return error;
}

/* The wait's first entry is the source. The second, which is always ready, is the destination. */
static int finish_transfer(struct wait *wait, int result)
{
	const struct wait_entry *from = &wait->entries[0], *to = &wait->entries[1];

	if (result)
		return wait->deadline ? result : -EINVAL;
	syncobj_attach(to->syncobj, from->fence, to->point);
	return 0;
}

int syncobj_transfer_ioctl(struct call *call, void *argument)
{
	const struct drm_syncobj_transfer *args = argument;
	struct syncobj *from = find(call, args->src_handle), *to = find(call, args->dst_handle);
	struct wait *wait;

	if (args->pad || args->flags & ~DRM_SYNCOBJ_WAIT_FLAGS_WAIT_FOR_SUBMIT)
		return -EINVAL;
	if (!from || !to)
		return -ENOENT;

	wait = wait_new(2, DRM_SYNCOBJ_WAIT_FLAGS_WAIT_ALL | DRM_SYNCOBJ_WAIT_FLAGS_WAIT_AVAILABLE,
			args->flags ? now_ns() + TRANSFER_TIMEOUT : 0);
	wait->entries[0] = (struct wait_entry){ NULL, syncobj_get(from), args->src_point };
	wait->entries[1] = (struct wait_entry){ fence_new(), syncobj_get(to), args->dst_point };
	wait->done = finish_transfer;
	return wait_block(wait, call);
}

static int notify_eventfd(struct wait *wait, int result)
{
	int fd = GPOINTER_TO_INT(wait->data);

	if (!result)
		eventfd_write(fd, 1);
	close(fd);
	return result;
}

int syncobj_eventfd_ioctl(struct call *call, void *argument)
{
	const struct drm_syncobj_eventfd *args = argument;
	struct syncobj *syncobj = find(call, args->handle);
	struct wait *wait;
	int fd;

	if (args->pad || args->flags & ~DRM_SYNCOBJ_WAIT_FLAGS_WAIT_AVAILABLE)
		return -EINVAL;
	if (!syncobj)
		return -ENOENT;
	fd = call_get_fd_named(call, args->fd, "anon_inode:[eventfd]");
	if (fd < 0)
		return fd;

	wait = wait_new(1, args->flags, NEVER);
	wait->entries[0] = (struct wait_entry){ NULL, syncobj_get(syncobj), args->point };
	wait->done = notify_eventfd;
	wait->data = GINT_TO_POINTER(fd);
	wait_file(wait);
	return 0;
}
