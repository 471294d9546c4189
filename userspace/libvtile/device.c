// SPDX-License-Identifier: MIT
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>
#include <xf86drm.h>

#include "internal.h"

#define MAX_DRM_DEVICES 64

static bool is_vtile(int fd)
{
	drmVersionPtr version = drmGetVersion(fd);
	bool found = version && !strcmp(version->name, "vtile");

	drmFreeVersion(version);
	return found;
}

/* A node that cannot be opened may be the one, so its error is the one to give. */
static int open_render_node(void)
{
	drmDevicePtr devices[MAX_DRM_DEVICES];
	int count = drmGetDevices2(0, devices, MAX_DRM_DEVICES);
	int result = vtile_fail(ENODEV, "no vtile device: load the driver, or use vtile-host");

	for (int i = 0; i < count && result < 0; i++) {
		const char *path = devices[i]->nodes[DRM_NODE_RENDER];
		int fd;

		if (!(devices[i]->available_nodes & 1 << DRM_NODE_RENDER))
			continue;
		fd = open(path, O_RDWR | O_CLOEXEC);
		if (fd < 0)
			result = vtile_fail(errno, "cannot open %s: %s", path, strerror(errno));
		else if (is_vtile(fd))
			result = fd;
		else
			close(fd);
	}
	drmFreeDevices(devices, count);
	return result;
}

struct vtile_device *vtile_device_open(void)
{
	struct vtile_device *device;
	int fd = open_render_node();

	if (fd < 0) {
		errno = -fd;
		return NULL;
	}
	device = vtile_device_create(fd);
	close(fd);
	return device;
}

static int device_init(struct vtile_device *device, int fd)
{
	uint64_t model;

	device->fd = fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
	if (device->fd < 0)
		return vtile_fail(errno, "cannot duplicate the node: %s", strerror(errno));
	if (!is_vtile(fd))
		return vtile_fail(ENODEV, "not a vtile device");
	if (vtile_device_param(device, DRM_VTILE_PARAM_VA_START, &device->va_start) ||
	    vtile_device_param(device, DRM_VTILE_PARAM_VA_END, &device->va_end) ||
	    vtile_device_param(device, DRM_VTILE_PARAM_MODEL, &model))
		return -errno;
	device->model = model;
	device->va_next = device->va_start;
	return 0;
}

struct vtile_device *vtile_device_create(int fd)
{
	struct vtile_device *device = vtile_zalloc(sizeof(*device));

	if (!device)
		return NULL;
	pthread_mutex_init(&device->lock, NULL);
	if (!device_init(device, fd))
		return device;
	vtile_device_destroy(device);
	return NULL;
}

void vtile_device_destroy(struct vtile_device *device)
{
	if (!device)
		return;
	if (device->fd >= 0)
		close(device->fd);
	pthread_mutex_destroy(&device->lock);
	free(device->bos.data);
	free(device);
}

int vtile_device_fd(const struct vtile_device *device)
{
	return device->fd;
}

int vtile_device_param(const struct vtile_device *device, enum drm_vtile_param param,
		       uint64_t *value)
{
	struct drm_vtile_get_param args = { .param = param };
	int ret = vtile_ioctl(device, DRM_IOCTL_VTILE_GET_PARAM, &args, "read a parameter");

	*value = args.value;
	return ret;
}
