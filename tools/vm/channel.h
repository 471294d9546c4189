/* SPDX-License-Identifier: MIT */
/*
 * The messages between the supervisor on the host and init in the guest, over one virtio port.
 * The host describes the command and starts it, both relay its streams, and the guest reports its
 * status. The host then closes the port, which tells the guest that it may power off.
 */
#ifndef VM_CHANNEL_H
#define VM_CHANNEL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/ioctl.h>
#include <sys/types.h>

/* The kernel's limit on one argument or environment variable. */
#define MESSAGE_MAX (128 * 1024)

enum message_type {
	/* To the guest. */
	MESSAGE_ARGUMENT,
	MESSAGE_VARIABLE,
	MESSAGE_DIRECTORY,
	MESSAGE_START, /* struct start */
	MESSAGE_STDIN, /* empty at the end of input */
	MESSAGE_RESIZE, /* struct winsize */
	/* To the host. */
	MESSAGE_STARTED,
	MESSAGE_STDOUT,
	MESSAGE_STDERR,
	MESSAGE_EXIT, /* one byte */
};

struct start {
	struct winsize window;
	mode_t umask;
	bool terminal; /* stdin and stdout are one */
	bool merged; /* stderr is stdout, so they must stay in order */
};

struct message {
	uint32_t type;
	uint32_t size;
	union {
		char bytes[MESSAGE_MAX + 1]; /* a zero follows the payload */
		struct start start;
		struct winsize window;
	};
};

/* These return false on an error or at the end of the stream. */
bool write_all(int fd, const void *data, size_t size);
bool send_message(int channel, enum message_type type, const void *payload, size_t size);
bool receive_message(int channel, struct message *message);

/* Sends what one read of @fd gives. */
bool forward(int fd, int channel, enum message_type type);

#endif /* VM_CHANNEL_H */
