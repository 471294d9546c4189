/* SPDX-License-Identifier: MIT */
#ifndef FAKE_BUS_H
#define FAKE_BUS_H

/* A machine for the front end's tests: RAM on a memfd, and page tables in it. */

#include <semaphore.h>
#include <stdatomic.h>

#include "gpu/frontend/bus.h"
#include "vtile_regs.h"

#define PAGE VTILE_PAGE_SIZE
#define FAKE_RAM_PAGES 8192
/* Above 4 GiB, so that no DMA address survives being cut to 32 bits. */
#define FAKE_RAM_BASE (5ull << 30)
#define FAKE_RAM_END (FAKE_RAM_BASE + FAKE_RAM_PAGES * PAGE)
#define NOT_RAM 0xfebf0000
/* No translation crosses a multiple of this, as none crosses from one DIMM to the next. */
#define FAKE_BANK_SIZE (1u << 20)

#define READ_ONLY VTILE_PTE_VALID
#define WRITABLE (VTILE_PTE_VALID | VTILE_PTE_WRITE)

struct fake_bus {
	struct vt_bus bus;
	uint8_t *ram;
	int fd;
	bool shared;
	uint32_t pages_used;
	atomic_bool master;
	bool dirty[FAKE_RAM_PAGES];
	atomic_uint translations;
	/* Posted at each notification and release. */
	sem_t notified, released;
	/* The next translation of this address posts @at_gate and waits for @gate_open. */
	_Atomic uint64_t gate;
	sem_t at_gate, gate_open;
};

struct fake_bus *fake_bus_create(bool shared);
void fake_bus_destroy(struct fake_bus *fake);

/* Returns the DMA address of zeroed pages that follow each other. */
uint64_t fake_alloc(struct fake_bus *fake, uint32_t pages);
uint64_t fake_directory(struct fake_bus *fake);
void *fake_host(struct fake_bus *fake, uint64_t address);

/* These add a page table if the GPU address has none. */
uint64_t *fake_entry(struct fake_bus *fake, uint64_t directory, uint32_t address);
uint64_t fake_dma(struct fake_bus *fake, uint64_t directory, uint32_t address);
uint8_t *fake_byte(struct fake_bus *fake, uint64_t directory, uint32_t address);

/* Maps new pages, in order or, scattered, in reverse. */
void fake_map(struct fake_bus *fake, uint64_t directory, uint32_t address, uint32_t pages,
	      uint64_t flags, bool scattered);

/* Whether all @size bytes at a GPU address hold @value, as the guest sees them. */
bool fake_filled(struct fake_bus *fake, uint64_t directory, uint32_t address, uint32_t size,
		 uint8_t value);

/* How many mappings of the RAM this process has, besides the machine's own. */
unsigned int fake_count_mappings(void);

#endif /* FAKE_BUS_H */
