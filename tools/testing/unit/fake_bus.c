// SPDX-License-Identifier: MIT

#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "fake_bus.h"
#include "gpu/util.h"

#define RAM_NAME "fake-ram"
#define RAM_SIZE (FAKE_RAM_END - FAKE_RAM_BASE)

static struct fake_bus *from_bus(struct vt_bus *bus)
{
	return container_of(bus, struct fake_bus, bus);
}

static bool translate(struct vt_bus *bus, uint64_t address, uint64_t size, bool write,
		      struct vt_ram *ram)
{
	struct fake_bus *fake = from_bus(bus);
	uint64_t offset = address - FAKE_RAM_BASE;

	assert(size);
	fake->translations++;
	if (!fake->master || offset >= RAM_SIZE)
		return false;
	if (address == fake->gate) {
		fake->gate = 0;
		sem_post(&fake->at_gate);
		sem_wait(&fake->gate_open);
	}
	*ram = (struct vt_ram){
		.host = fake->ram + offset,
		.size = MIN(size, FAKE_BANK_SIZE - offset % FAKE_BANK_SIZE),
		.fd = fake->shared ? fake->fd : -1,
		.offset = offset,
	};
	return true;
}

static void written(struct vt_bus *bus, uint8_t *host, uint64_t size)
{
	struct fake_bus *fake = from_bus(bus);
	uint64_t offset = host - fake->ram;

	assert(size && offset < RAM_SIZE && size <= RAM_SIZE - offset);
	for (uint64_t page = offset / PAGE; page * PAGE < offset + size; page++)
		fake->dirty[page] = true;
}

static void release(struct vt_bus *bus)
{
	sem_post(&from_bus(bus)->released);
}

static void notify(struct vt_bus *bus)
{
	sem_post(&from_bus(bus)->notified);
}

static void job_finished(struct vt_bus *bus, const struct vtile_ring_entry *entry,
			 const struct vt_job_result *result)
{
}

struct fake_bus *fake_bus_create(bool shared)
{
	struct fake_bus *fake = calloc(1, sizeof(*fake));

	assert(fake);
	fake->bus = (struct vt_bus){ translate, written, release, notify, job_finished };
	fake->shared = shared;
	fake->master = true;
	fake->fd = memfd_create(RAM_NAME, MFD_CLOEXEC);
	if (fake->fd < 0 || ftruncate(fake->fd, RAM_SIZE))
		abort();
	fake->ram = mmap(NULL, RAM_SIZE, PROT_READ | PROT_WRITE, shared ? MAP_SHARED : MAP_PRIVATE,
			 fake->fd, 0);
	assert(fake->ram != MAP_FAILED);
	sem_init(&fake->notified, 0, 0);
	sem_init(&fake->released, 0, 0);
	sem_init(&fake->at_gate, 0, 0);
	sem_init(&fake->gate_open, 0, 0);
	return fake;
}

void fake_bus_destroy(struct fake_bus *fake)
{
	munmap(fake->ram, RAM_SIZE);
	close(fake->fd);
	free(fake);
}

uint64_t fake_alloc(struct fake_bus *fake, uint32_t pages)
{
	fake->pages_used += pages;
	assert(fake->pages_used <= FAKE_RAM_PAGES);
	return FAKE_RAM_BASE + (uint64_t)(fake->pages_used - pages) * PAGE;
}

uint64_t fake_directory(struct fake_bus *fake)
{
	return fake_alloc(fake, VTILE_DIRECTORY_ENTRIES * sizeof(uint64_t) / PAGE);
}

void *fake_host(struct fake_bus *fake, uint64_t address)
{
	assert(address >= FAKE_RAM_BASE && address < FAKE_RAM_END);
	return fake->ram + (address - FAKE_RAM_BASE);
}

uint64_t *fake_entry(struct fake_bus *fake, uint64_t directory, uint32_t address)
{
	uint64_t *table = (uint64_t *)fake_host(fake, directory) + (address >> 21);

	if (!*table)
		*table = fake_alloc(fake, 1) | VTILE_PTE_VALID;
	return (uint64_t *)fake_host(fake, *table & VTILE_PTE_ADDRESS_MASK) + (address >> 12 & 511);
}

uint64_t fake_dma(struct fake_bus *fake, uint64_t directory, uint32_t address)
{
	return (*fake_entry(fake, directory, address) & VTILE_PTE_ADDRESS_MASK) + address % PAGE;
}

uint8_t *fake_byte(struct fake_bus *fake, uint64_t directory, uint32_t address)
{
	return fake_host(fake, fake_dma(fake, directory, address));
}

void fake_map(struct fake_bus *fake, uint64_t directory, uint32_t address, uint32_t pages,
	      uint64_t flags, bool scattered)
{
	uint64_t first = fake_alloc(fake, pages);

	for (uint32_t i = 0; i < pages; i++)
		*fake_entry(fake, directory, address + i * PAGE) =
			(first + (uint64_t)(scattered ? pages - 1 - i : i) * PAGE) | flags;
}

bool fake_filled(struct fake_bus *fake, uint64_t directory, uint32_t address, uint32_t size,
		 uint8_t value)
{
	for (uint32_t done = 0, part; done < size; done += part) {
		const uint8_t *bytes = fake_byte(fake, directory, address + done);

		part = MIN(size - done, PAGE - (address + done) % PAGE);
		if (*bytes != value || memcmp(bytes, bytes + 1, part - 1) != 0)
			return false;
	}
	return true;
}

unsigned int fake_count_mappings(void)
{
	FILE *maps = fopen("/proc/self/maps", "re");
	unsigned int count = 0;
	char line[512];

	assert(maps);
	while (fgets(line, sizeof(line), maps))
		count += strstr(line, "memfd:" RAM_NAME) != NULL;
	fclose(maps);
	return count - 1;
}
