// SPDX-License-Identifier: MIT
#include <errno.h>
#include <poll.h>
#include <unistd.h>

#include "channel.h"

#define HEADER_SIZE offsetof(struct message, bytes)

bool write_all(int fd, const void *data, size_t size)
{
	while (size) {
		ssize_t written = write(fd, data, size);

		/* The user's streams may be non-blocking. */
		if (written < 0 && errno == EAGAIN) {
			poll(&(struct pollfd){ .fd = fd, .events = POLLOUT }, 1, -1);
			continue;
		}
		if (written < 0)
			return false;
		data += written;
		size -= written;
	}
	return true;
}

static bool read_all(int fd, void *data, size_t size)
{
	while (size) {
		ssize_t got = read(fd, data, size);

		if (got <= 0)
			return false;
		data += got;
		size -= got;
	}
	return true;
}

bool send_message(int channel, enum message_type type, const void *payload, size_t size)
{
	const uint32_t header[] = { type, size };

	return write_all(channel, header, HEADER_SIZE) && write_all(channel, payload, size);
}

bool receive_message(int channel, struct message *message)
{
	if (!read_all(channel, message, HEADER_SIZE) || message->size > MESSAGE_MAX)
		return false;
	message->bytes[message->size] = '\0';
	return read_all(channel, message->bytes, message->size);
}

bool forward(int fd, int channel, enum message_type type)
{
	char buffer[64 * 1024];
	ssize_t size = read(fd, buffer, sizeof(buffer));

	return size > 0 && send_message(channel, type, buffer, size);
}
