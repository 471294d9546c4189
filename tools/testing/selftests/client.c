// SPDX-License-Identifier: MIT

#include <fcntl.h>
#include <linux/sync_file.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#include "client.h"

void must(bool holds, const char *text, const char *file, int line)
{
	if (holds)
		return;

	fprintf(stderr, "# %s:%d: %s does not hold (last error: %m)\n", file, line, text);
	exit(EXIT_FAILURE);
}

int call(int fd, unsigned long request, void *args)
{
	while (ioctl(fd, request, args)) {
		if (errno != EINTR)
			return -errno;
	}
	return 0;
}

int64_t deadline(int ms)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000000ll + now.tv_nsec + ms * 1000000ll;
}

void nap(void)
{
	usleep(2000);
}

struct client client_open(void)
{
	struct client client = { .fd = open(RENDER_NODE, O_RDWR | O_CLOEXEC) };

	MUST(client.fd >= 0);
	client.ctx = ctx_create(&client, DRM_VTILE_PRIORITY_NORMAL);
	client.next_address = get_param(&client, DRM_VTILE_PARAM_VA_START);
	return client;
}

uint64_t get_param(const struct client *client, enum drm_vtile_param param)
{
	struct drm_vtile_get_param args = { .param = param };

	MUST(!call(client->fd, DRM_IOCTL_VTILE_GET_PARAM, &args));
	return args.value;
}

uint32_t ctx_create(const struct client *client, enum drm_vtile_priority priority)
{
	struct drm_vtile_ctx_create args = { .priority = priority };

	MUST(!call(client->fd, DRM_IOCTL_VTILE_CTX_CREATE, &args));
	return args.id;
}

struct drm_vtile_ctx_query ctx_query(const struct client *client, uint32_t ctx)
{
	struct drm_vtile_ctx_query args = { .id = ctx };

	MUST(!call(client->fd, DRM_IOCTL_VTILE_CTX_QUERY, &args));
	return args;
}

struct counters get_counters(const struct client *client, uint32_t ctx, uint64_t job)
{
	struct counters counters = {};
	struct drm_vtile_get_counters args = { .ctx = ctx,
					       .count = VTILE_MAX_COUNTER_SLOTS,
					       .job = job,
					       .values = (uintptr_t)counters.values };

	MUST(!call(client->fd, DRM_IOCTL_VTILE_GET_COUNTERS, &args));
	counters.count = args.count;
	return counters;
}

struct tiling get_tiling(const struct client *client, uint32_t ctx)
{
	struct tiling tiling;

	MUST(!VTILE_CALL(client, GET_TILING, get_tiling, .ctx = ctx, .count = VTILE_TILING_COUNT,
			 .values = (uintptr_t)tiling.values));
	return tiling;
}

struct bo bo_create_unbound(const struct client *client, uint64_t size)
{
	struct drm_vtile_bo_create create = { .size = size };
	struct drm_vtile_bo_mmap_offset map = {};
	void *words;

	MUST(!call(client->fd, DRM_IOCTL_VTILE_BO_CREATE, &create));
	map.handle = create.handle;
	MUST(!call(client->fd, DRM_IOCTL_VTILE_BO_MMAP_OFFSET, &map));
	words = mmap(NULL, create.size, PROT_READ | PROT_WRITE, MAP_SHARED, client->fd, map.offset);
	MUST(words != MAP_FAILED);
	return (struct bo){ .handle = create.handle, .size = create.size, .words = words };
}

struct bo bo_create(struct client *client, uint64_t size)
{
	struct bo bo = bo_create_unbound(client, size);

	MUST(!bo_bind(client, &bo, client->next_address, 0));
	client->next_address += bo.size + PAGE;
	return bo;
}

int bo_bind(const struct client *client, struct bo *bo, uint32_t address, uint32_t flags)
{
	int error = VTILE_CALL(client, VM_BIND, vm_bind, bo->handle, flags, address);

	if (!error)
		bo->address = address;
	return error;
}

int bo_unbind(const struct client *client, const struct bo *bo)
{
	return VTILE_CALL(client, VM_BIND, vm_bind, bo->handle, DRM_VTILE_VM_BIND_UNBIND, 0);
}

void bo_close(const struct client *client, struct bo *bo)
{
	MUST(!munmap(bo->words, bo->size));
	MUST(!call(client->fd, DRM_IOCTL_GEM_CLOSE, &(struct drm_gem_close){ bo->handle, 0 }));
}

uint64_t bo_count(const struct bo *bo, uint32_t value)
{
	uint64_t count = 0;

	for (uint64_t i = 0; i < bo->size / 4; i++)
		count += bo->words[i] == value;
	return count;
}

uint32_t syncobj_create(const struct client *client)
{
	struct drm_syncobj_create args = {};

	MUST(!call(client->fd, DRM_IOCTL_SYNCOBJ_CREATE, &args));
	return args.handle;
}

int syncobj_wait(const struct client *client, uint32_t syncobj, uint64_t point, int64_t until)
{
	struct drm_syncobj_timeline_wait args = { .handles = (uintptr_t)&syncobj,
						  .points = (uintptr_t)&point,
						  .timeout_nsec = until,
						  .count_handles = 1 };

	return call(client->fd, DRM_IOCTL_SYNCOBJ_TIMELINE_WAIT, &args);
}

int syncobj_export(const struct client *client, uint32_t syncobj)
{
	struct drm_syncobj_handle args = {
		.handle = syncobj,
		.flags = DRM_SYNCOBJ_HANDLE_TO_FD_FLAGS_EXPORT_SYNC_FILE,
	};

	MUST(!call(client->fd, DRM_IOCTL_SYNCOBJ_HANDLE_TO_FD, &args));
	return args.fd;
}

int sync_file_wait(int fd)
{
	struct sync_fence_info fence = {};
	struct sync_file_info info = { .num_fences = 1, .sync_fence_info = (uintptr_t)&fence };

	MUST(poll(&(struct pollfd){ .fd = fd, .events = POLLIN }, 1, -1) == 1);
	MUST(!call(fd, SYNC_IOC_FILE_INFO, &info));
	MUST(info.status != 0);
	return info.status < 0 ? info.status : 0;
}

const char *read_text(const char *path)
{
	static char text[1 << 18];
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	size_t length = 0;
	ssize_t got;

	MUST(fd >= 0);
	while ((got = read(fd, text + length, sizeof(text) - 1 - length)) > 0)
		length += got;
	MUST(got == 0);
	close(fd);
	text[length] = '\0';
	return text;
}

int write_text(const char *path, const char *text)
{
	int fd = open(path, O_WRONLY | O_TRUNC | O_CLOEXEC);
	int error;

	MUST(fd >= 0);
	error = write(fd, text, strlen(text)) < 0 ? -errno : 0;
	close(fd);
	return error;
}

int64_t text_value(const char *text, const char *name)
{
	size_t length = strlen(name);

	for (const char *line = text; *line; line = strchr(line, '\n') + 1) {
		if (!strncmp(line, name, length) && line[length] == ' ')
			return strtoll(line + length, NULL, 10);
	}
	return -1;
}
