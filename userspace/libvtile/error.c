// SPDX-License-Identifier: MIT
/* The thread's error, and the system calls that set it. */
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <xf86drm.h>

#include "internal.h"

static _Thread_local char message[256];

const char *vtile_error(void)
{
	return message;
}

int vtile_fail(int code, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vsnprintf(message, sizeof(message), format, args);
	va_end(args);
	errno = code;
	return -code;
}

int vtile_ioctl(const struct vtile_device *device, unsigned long request, void *args,
		const char *action)
{
	if (drmIoctl(device->fd, request, args))
		return vtile_fail(errno, "cannot %s: %s", action, strerror(errno));
	return 0;
}

void *vtile_zalloc(size_t size)
{
	void *memory = calloc(1, size);

	if (!memory)
		vtile_fail(ENOMEM, "out of memory");
	return memory;
}

int vtile_array_reserve(struct array *array, size_t size)
{
	char *data;

	if (size <= array->size)
		return 0;
	data = realloc(array->data, 2 * size);
	if (!data)
		return vtile_fail(ENOMEM, "out of memory");
	memset(data + array->size, 0, 2 * size - array->size);
	*array = (struct array){ data, 2 * size };
	return 0;
}
