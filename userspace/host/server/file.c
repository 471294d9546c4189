// SPDX-License-Identifier: MIT

#include "file.h"

#include <fcntl.h>
#include <sys/stat.h>

#include "context.h"
#include "gem.h"
#include "queue.h"
#include "space.h"
#include "syncobj.h"

static void file_release(struct export *export)
{
	struct file *file = container_of(export, struct file, export);

	ids_finish(&file->contexts);
	ids_finish(&file->syncobjs);
	ids_finish(&file->handles);
	g_hash_table_unref(file->handles_by_buffer);
	space_put(file->space);
	g_free(file);
}

int file_open(struct call *call, int flags)
{
	const struct timespec mark[] = { { .tv_nsec = UTIME_NOW },
					 { HOST_MARK, HOST_NODE_RENDER } };
	struct space *space = space_new();
	struct file *file;
	int fd;

	if (!space)
		return -ENOMEM;

	file = g_new(struct file, 1);
	file->space = space;
	file->handles_by_buffer = g_hash_table_new(NULL, NULL);
	ids_init(&file->handles, gem_handle_close);
	ids_init(&file->syncobjs, syncobj_handle_close);
	ids_init(&file->contexts, context_put);

	fd = export_open(&file->export, file_release);
	if (fd < 0) {
		file_release(&file->export);
		return fd;
	}
	if (futimens(fd, mark) || fcntl(fd, F_SETFL, flags & O_NONBLOCK))
		die_errno("marking a pipe");
	return call_return_fd(call, fd, NULL, flags);
}

struct file *file_find(const struct call *call)
{
	struct export *export = export_find(call->request.inode, file_release);

	return export ? container_of(export, struct file, export) : NULL;
}

static int copy_string(struct call *call, char *to, __kernel_size_t *room, const char *string)
{
	size_t length = strlen(string), size = to ? MIN(length, *room) : 0;

	*room = length;
	return copy_to_user(call, (uintptr_t)to, string, size);
}

static int version_ioctl(struct call *call, void *argument)
{
	struct drm_version *args = argument;

	args->version_major = VTILE_DRIVER_MAJOR;
	args->version_minor = VTILE_DRIVER_MINOR;
	args->version_patchlevel = 0;
	return copy_string(call, args->name, &args->name_len, VTILE_DRIVER_NAME) ?:
		       copy_string(call, args->date, &args->date_len, "0")	 ?:
		       copy_string(call, args->desc, &args->desc_len, VTILE_DRIVER_DESCRIPTION);
}

static int get_cap_ioctl(struct call *call, void *argument)
{
	struct drm_get_cap *args = argument;

	switch (args->capability) {
	case DRM_CAP_PRIME:
		args->value = DRM_PRIME_CAP_IMPORT | DRM_PRIME_CAP_EXPORT;
		return 0;
	case DRM_CAP_TIMESTAMP_MONOTONIC:
	case DRM_CAP_SYNCOBJ:
	case DRM_CAP_SYNCOBJ_TIMELINE:
		args->value = 1;
		return 0;
	default:
		args->value = 0;
		return -EOPNOTSUPP;
	}
}

static int get_param_ioctl(struct call *call, void *argument)
{
	const uint64_t values[] = {
		[DRM_VTILE_PARAM_GPCS] = device.settings.gpcs,
		[DRM_VTILE_PARAM_SMS_PER_GPC] = device.settings.sms_per_gpc,
		[DRM_VTILE_PARAM_L2_SIZE] = device.settings.l2_size,
		[DRM_VTILE_PARAM_L2_TILE_PORTION] = device.limits.portion,
		[DRM_VTILE_PARAM_TEXEL_CACHE_SIZE] = device.settings.texel_size,
		[DRM_VTILE_PARAM_MODEL] = device.settings.model,
		[DRM_VTILE_PARAM_THREADS] = vt_engine_threads(device.engine),
		[DRM_VTILE_PARAM_VA_START] = VTILE_VA_START,
		[DRM_VTILE_PARAM_VA_END] = VTILE_VA_END,
	};
	struct drm_vtile_get_param *args = argument;

	if (args->pad || args->param >= G_N_ELEMENTS(values))
		return -EINVAL;
	args->value = values[args->param];
	return 0;
}

#define IOCTL(name, function) [_IOC_NR(DRM_IOCTL_##name)] = { DRM_IOCTL_##name, function }

static const struct ioctl_handler handlers[_IOC_NRMASK + 1] = {
	IOCTL(VERSION, version_ioctl),
	IOCTL(GET_CAP, get_cap_ioctl),
	IOCTL(GEM_CLOSE, gem_close_ioctl),
	IOCTL(PRIME_HANDLE_TO_FD, prime_handle_to_fd_ioctl),
	IOCTL(PRIME_FD_TO_HANDLE, prime_fd_to_handle_ioctl),
	IOCTL(SYNCOBJ_CREATE, syncobj_create_ioctl),
	IOCTL(SYNCOBJ_DESTROY, syncobj_destroy_ioctl),
	IOCTL(SYNCOBJ_HANDLE_TO_FD, syncobj_handle_to_fd_ioctl),
	IOCTL(SYNCOBJ_FD_TO_HANDLE, syncobj_fd_to_handle_ioctl),
	IOCTL(SYNCOBJ_WAIT, syncobj_wait_ioctl),
	IOCTL(SYNCOBJ_TIMELINE_WAIT, syncobj_timeline_wait_ioctl),
	IOCTL(SYNCOBJ_RESET, syncobj_reset_ioctl),
	IOCTL(SYNCOBJ_SIGNAL, syncobj_signal_ioctl),
	IOCTL(SYNCOBJ_TIMELINE_SIGNAL, syncobj_timeline_signal_ioctl),
	IOCTL(SYNCOBJ_QUERY, syncobj_query_ioctl),
	IOCTL(SYNCOBJ_TRANSFER, syncobj_transfer_ioctl),
	IOCTL(SYNCOBJ_EVENTFD, syncobj_eventfd_ioctl),
	IOCTL(VTILE_GET_PARAM, get_param_ioctl),
	IOCTL(VTILE_BO_CREATE, gem_create_ioctl),
	IOCTL(VTILE_BO_MMAP_OFFSET, gem_mmap_offset_ioctl),
	IOCTL(VTILE_BO_WAIT, gem_wait_ioctl),
	IOCTL(VTILE_VM_BIND, gem_bind_ioctl),
	IOCTL(VTILE_CTX_CREATE, context_create_ioctl),
	IOCTL(VTILE_CTX_DESTROY, context_destroy_ioctl),
	IOCTL(VTILE_CTX_QUERY, context_query_ioctl),
	IOCTL(VTILE_SUBMIT, submit_ioctl),
	IOCTL(VTILE_GET_COUNTERS, context_get_counters_ioctl),
	IOCTL(VTILE_GET_TILING, context_get_tiling_ioctl),
};

int file_ioctl(struct call *call)
{
	unsigned int number = _IOC_NR(call->request.ioctl.command);

	call->file = file_find(call);
	if (!call->file)
		return HOST_FOREIGN;
	if (handlers[number].handle)
		return call_ioctl(call, &handlers[number]);

	/* The rest of the core's ioctls are not for render nodes. */
	if (number < DRM_COMMAND_BASE ||
	    (number >= DRM_COMMAND_END && number <= _IOC_NR(DRM_IOCTL_MODE_CLOSEFB)))
		return -EACCES;
	return -EINVAL;
}
