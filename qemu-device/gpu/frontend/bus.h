/* SPDX-License-Identifier: MIT */
#ifndef VT_BUS_H
#define VT_BUS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct vt_job_result;
struct vtile_ring_entry;

/* A stretch of the machine's RAM. */
struct vt_ram {
	uint8_t *host;
	uint64_t size;
	/* A file that maps the same memory at @offset, or -1. */
	int fd;
	uint64_t offset;
};

/*
 * The machine around the device. Only the thread in vt_frontend_serve() calls these.
 * They must not call the front end, or wait for a thread that may be doing so.
 */
struct vt_bus {
	/* Finds from 1 to @size bytes at a DMA address. Fails for anything but plain RAM. */
	bool (*translate)(struct vt_bus *bus, uint64_t address, uint64_t size, bool write,
			  struct vt_ram *ram);
	/* The device has written to translated memory. */
	void (*written)(struct vt_bus *bus, uint8_t *host, uint64_t size);
	/* All that translate() has given must stay usable until this call. */
	void (*release)(struct vt_bus *bus);
	/* Asks for a call to vt_frontend_take_interrupts(). */
	void (*notify)(struct vt_bus *bus);
	/* For logs and traces. */
	void (*job_finished)(struct vt_bus *bus, const struct vtile_ring_entry *entry,
			     const struct vt_job_result *result);
};

bool vt_bus_read(struct vt_bus *bus, uint64_t address, void *data, size_t size);
bool vt_bus_write(struct vt_bus *bus, uint64_t address, const void *data, size_t size);

/* These access an aligned word in one piece, with acquire and release ordering. */
bool vt_bus_load(struct vt_bus *bus, uint64_t address, uint64_t *value);
bool vt_bus_store(struct vt_bus *bus, uint64_t address, uint64_t value);

#endif /* VT_BUS_H */
