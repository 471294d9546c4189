// SPDX-License-Identifier: MIT
/* Small transfers by DMA address, for the ring, results and page tables. */

#include <string.h>

#include "gpu/frontend/bus.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "guest structures are used as they are");

bool vt_bus_read(struct vt_bus *bus, uint64_t address, void *data, size_t size)
{
	struct vt_ram ram;

	for (size_t done = 0; done < size; done += ram.size) {
		if (!bus->translate(bus, address + done, size - done, false, &ram))
			return false;
		memcpy((uint8_t *)data + done, ram.host, ram.size);
	}
	return true;
}

bool vt_bus_write(struct vt_bus *bus, uint64_t address, const void *data, size_t size)
{
	struct vt_ram ram;

	for (size_t done = 0; done < size; done += ram.size) {
		if (!bus->translate(bus, address + done, size - done, true, &ram))
			return false;
		memcpy(ram.host, (const uint8_t *)data + done, ram.size);
		bus->written(bus, ram.host, ram.size);
	}
	return true;
}

static uint64_t *find_word(struct vt_bus *bus, uint64_t address, bool write)
{
	struct vt_ram ram;

	if (!bus->translate(bus, address, sizeof(uint64_t), write, &ram) ||
	    ram.size < sizeof(uint64_t) || (uintptr_t)ram.host % sizeof(uint64_t))
		return NULL;
	return (uint64_t *)ram.host;
}

bool vt_bus_load(struct vt_bus *bus, uint64_t address, uint64_t *value)
{
	const uint64_t *word = find_word(bus, address, false);

	if (!word)
		return false;
	*value = __atomic_load_n(word, __ATOMIC_ACQUIRE);
	return true;
}

bool vt_bus_store(struct vt_bus *bus, uint64_t address, uint64_t value)
{
	uint64_t *word = find_word(bus, address, true);

	if (!word)
		return false;
	__atomic_store_n(word, value, __ATOMIC_RELEASE);
	bus->written(bus, (uint8_t *)word, sizeof(*word));
	return true;
}
