/* SPDX-License-Identifier: GPL-2.0 OR MIT */
#ifndef VTILE_REGS_H
#define VTILE_REGS_H

/* The hardware interface. Both the driver and the device compile this file. */

#include <linux/const.h>
#include <linux/types.h>

/**
 * DOC: PCI
 *
 * The device is 1af4:10f0, from the only range that QEMU lets a device use without
 * registration. It is not a virtio device: virtio-pci declines ids above 0x107f.
 *
 * BAR 0 holds the registers and BAR 2 the MSI-X table. There is no INTx. DMA
 * addresses have 64 bits and must lead to RAM. Registers and everything in memory
 * are little-endian.
 *
 * Vector 0 fires after a job's result is written, and vector 1 when the ring halts.
 * Neither needs acknowledging, and one interrupt may stand for several jobs.
 */
#define VTILE_PCI_VENDOR_ID 0x1af4
#define VTILE_PCI_DEVICE_ID 0x10f0
#define VTILE_PCI_REVISION 1

#define VTILE_REGS_BAR 0
#define VTILE_REGS_SIZE 0x1000
#define VTILE_MSIX_BAR 2

enum vtile_vector {
	VTILE_VECTOR_JOB,
	VTILE_VECTOR_HALT,
	VTILE_VECTOR_COUNT
};

/**
 * enum vtile_reg - Offsets of the 32-bit registers in BAR 0.
 *
 * Other offsets read as zero and ignore writes. Those from 0x400 up are reserved.
 */
enum vtile_reg {
	/** @VTILE_REG_GPCS: 0x000, read. Number of GPCs. */
	VTILE_REG_GPCS = 0x000,
	/** @VTILE_REG_SMS_PER_GPC: 0x004, read. SMs in each GPC. */
	VTILE_REG_SMS_PER_GPC = 0x004,
	/** @VTILE_REG_L2_SIZE: 0x008, read. Bytes in the L2. */
	VTILE_REG_L2_SIZE = 0x008,
	/** @VTILE_REG_L2_TILE_PORTION: 0x00c, read. Bytes of the L2 that hold cache tiles. */
	VTILE_REG_L2_TILE_PORTION = 0x00c,
	/** @VTILE_REG_TILE_COLUMNS: 0x010, read. Raster tiles across a cache tile. */
	VTILE_REG_TILE_COLUMNS = 0x010,
	/** @VTILE_REG_TILE_ROWS: 0x014, read. Raster tiles down a cache tile. */
	VTILE_REG_TILE_ROWS = 0x014,
	/** @VTILE_REG_RASTER_TILE_MIN: 0x018, read. A raster tile's sides are multiples of it. */
	VTILE_REG_RASTER_TILE_MIN = 0x018,
	/** @VTILE_REG_RASTER_TILE_MAX: 0x01c, read. Longest side of a raster tile. */
	VTILE_REG_RASTER_TILE_MAX = 0x01c,
	/** @VTILE_REG_TEXEL_CACHE_SIZE: 0x020, read. Bytes in each texel cache. */
	VTILE_REG_TEXEL_CACHE_SIZE = 0x020,
	/** @VTILE_REG_MODEL: 0x024, read. 1 if the cache model is on. */
	VTILE_REG_MODEL = 0x024,
	/** @VTILE_REG_THREADS: 0x028, read. Host threads that render. */
	VTILE_REG_THREADS = 0x028,

	/** @VTILE_REG_STATUS: 0x100, read. Bits of &enum vtile_status. */
	VTILE_REG_STATUS = 0x100,
	/** @VTILE_REG_RESET: 0x104, write. Any value starts a reset. */
	VTILE_REG_RESET = 0x104,
	/** @VTILE_REG_HALT_CAUSE: 0x108, read. An &enum vtile_halt. */
	VTILE_REG_HALT_CAUSE = 0x108,
	/** @VTILE_REG_PROGRESS: 0x10c, read. Keeps changing while a job gets work done. */
	VTILE_REG_PROGRESS = 0x10c,

	/** @VTILE_REG_RING_BASE_LO: 0x200, read and write. DMA address of the ring, bits 0-31. */
	VTILE_REG_RING_BASE_LO = 0x200,
	/** @VTILE_REG_RING_BASE_HI: 0x204, read and write. Bits 32-63. */
	VTILE_REG_RING_BASE_HI = 0x204,
	/** @VTILE_REG_RING_ENTRIES: 0x208, read and write. A power of two, at most 4096. */
	VTILE_REG_RING_ENTRIES = 0x208,
	/** @VTILE_REG_RING_HEAD: 0x20c, read. Jobs finished since reset, modulo 2^32. */
	VTILE_REG_RING_HEAD = 0x20c,
	/** @VTILE_REG_RING_TAIL: 0x210, read and write. The doorbell: jobs queued, likewise. */
	VTILE_REG_RING_TAIL = 0x210,

	/** @VTILE_REG_TLB_FIRST_PAGE: 0x300, read and write. First GPU page to invalidate. */
	VTILE_REG_TLB_FIRST_PAGE = 0x300,
	/** @VTILE_REG_TLB_PAGES: 0x304, read and write. How many pages to invalidate. */
	VTILE_REG_TLB_PAGES = 0x304,
	/** @VTILE_REG_TLB_INVALIDATE: 0x308, write. Invalidates them in this address space. */
	VTILE_REG_TLB_INVALIDATE = 0x308,
};

/**
 * enum vtile_status - Bits of the STATUS register.
 */
enum vtile_status {
	/** @VTILE_STATUS_BUSY: Bit 0. A job is running. */
	VTILE_STATUS_BUSY = 1 << 0,
	/** @VTILE_STATUS_HALTED: Bit 1. The ring has stopped until the next reset. */
	VTILE_STATUS_HALTED = 1 << 1,
	/** @VTILE_STATUS_RESETTING: Bit 2. A job from before the reset may still touch memory. */
	VTILE_STATUS_RESETTING = 1 << 2,
	/** @VTILE_STATUS_INVALIDATING: Bit 3. A job may still touch invalidated pages. */
	VTILE_STATUS_INVALIDATING = 1 << 3,
};

/**
 * enum vtile_halt - Why the ring stopped. Each is a fault of the driver, never of a job.
 */
enum vtile_halt {
	/** @VTILE_HALT_NONE: 0. It has not. */
	VTILE_HALT_NONE,
	/** @VTILE_HALT_RING_SETUP: 1. The doorbell rang with a bad ring size or alignment. */
	VTILE_HALT_RING_SETUP,
	/** @VTILE_HALT_RING_OVERRUN: 2. The tail is further from the head than the ring is long. */
	VTILE_HALT_RING_OVERRUN,
	/** @VTILE_HALT_RING_READ: 3. An entry is not in RAM, or bus mastering is off. */
	VTILE_HALT_RING_READ,
	/** @VTILE_HALT_RESULT_WRITE: 4. A result is misaligned or not in RAM. */
	VTILE_HALT_RESULT_WRITE,
};

/**
 * DOC: Ring
 *
 * The ring is an array of &struct vtile_ring_entry, aligned to the size of one.
 * Job N, counting from 0 at reset, is in entry N modulo RING_ENTRIES. The driver
 * fills entries and writes the new count to RING_TAIL. The device runs the jobs in
 * order, one at a time. For each it writes a &struct vtile_result, with the fence
 * last, and raises vector 0; the entry is then free. A job thus costs one register
 * write and one interrupt. A job that faults does not disturb the next.
 */
#define VTILE_MAX_RING_ENTRIES 4096
#define VTILE_MAX_CONTEXTS 1024
#define VTILE_MAX_SPACES 1024

/* Empties the context's modelled caches first, as a reused id or a lost job calls for. */
#define VTILE_JOB_NEW_CONTEXT _BITUL(0)

/**
 * struct vtile_ring_entry - A job, in 64 bytes. A bad field gives VTILE_FAULT_JOB.
 */
struct vtile_ring_entry {
	/** @flags: VTILE_JOB_NEW_CONTEXT (bit 0), which empties the context's caches, or zero. */
	__le32 flags;
	/** @context: Whose modelled caches to use; below VTILE_MAX_CONTEXTS. */
	__le32 context;
	/** @space: Tag of the address space's cached translations; below VTILE_MAX_SPACES. */
	__le32 space;
	/** @commands: GPU address of the packets. */
	__le32 commands;
	/** @commands_size: Bytes of packets. */
	__le32 commands_size;
	/** @cache_tile_width: In pixels; only a job with a pass needs it. */
	__le32 cache_tile_width;
	/** @cache_tile_height: Likewise. */
	__le32 cache_tile_height;
	/** @reserved0: Zero. */
	__le32 reserved0;
	/** @page_directory: DMA address of the address space's directory, aligned to a page. */
	__le64 page_directory;
	/** @result: DMA address of the &struct vtile_result, a multiple of 8. */
	__le64 result;
	/** @fence: Any number; the device copies it to the result. */
	__le64 fence;
	/** @reserved1: Zero. */
	__le64 reserved1;
};

/**
 * struct vtile_result - What the device writes when a job ends.
 */
struct vtile_result {
	/** @fence: The entry's, written in one piece after all else that the job writes. */
	__le64 fence;
	/** @fault: An enum vtile_fault. */
	__le32 fault;
	/** @fault_address: GPU address of the page or packet at fault. */
	__le32 fault_address;
	/** @reserved: Written as zero. */
	__le64 reserved[2];
	/** @counters: The job's own: VTILE_COUNTER_SLOTS(GPCS * SMS_PER_GPC) of them. */
	__le64 counters[];
};

/**
 * DOC: MMU
 *
 * An address space has 4 GiB in pages of 4 KiB. Bits 21-31 of a GPU address pick one
 * of the directory's 2048 entries, which leads to a table; bits 12-20 pick one of the
 * table's 512 entries, which leads to a page. An entry has 64 bits: bit 0 says that it
 * is valid, bit 1 that the page may be written (the directory ignores it), and bits
 * 12-63 are a DMA address. The other bits are ignored.
 *
 * The device caches valid pages, tagged by the job's space, and never caches a hole
 * or a directory entry. So a new mapping needs no invalidation. A job that names another
 * directory than the last job in its space starts with nothing cached.
 *
 * To take pages away or change them, write their entries, then TLB_FIRST_PAGE, TLB_PAGES
 * and TLB_INVALIDATE, and read STATUS until INVALIDATING is clear. The old pages can then
 * be freed, and so can an unlinked table if all its 512 pages were invalidated. This needs
 * no room in the ring and waits for no fence: the bit is set only if the running job has
 * used one of those very pages, and that job is stopped with VTILE_FAULT_PAGE_READ. If it
 * tries to use one later, it finds a hole.
 */
#define VTILE_PAGE_SHIFT 12
#define VTILE_PAGE_SIZE 4096u
#define VTILE_TABLE_ENTRIES 512
#define VTILE_DIRECTORY_ENTRIES 2048
#define VTILE_SPACE_PAGES (VTILE_DIRECTORY_ENTRIES * VTILE_TABLE_ENTRIES)

#define VTILE_PTE_VALID _BITULL(0)
#define VTILE_PTE_WRITE _BITULL(1)
#define VTILE_PTE_ADDRESS_MASK (~0ull << VTILE_PAGE_SHIFT)

/**
 * DOC: Reset
 *
 * A write to RESET clears the ring's registers and a halt, drops the
 * queued jobs, and cancels the running one. None of them gets a result or an interrupt
 * from then on. Once RESETTING is clear the device touches no memory, and has no cached
 * translations. Contexts keep their modelled caches, except that those of the job that
 * was running are unknown until its context's next VTILE_JOB_NEW_CONTEXT.
 *
 * The TLB registers keep their values, so a reset needs no lock against an invalidation.
 * A PCI reset also clears those and every context's caches, and returns only when it is
 * complete.
 *
 * Turning bus mastering off stops the running job and halts a ring that has work.
 */

#endif /* VTILE_REGS_H */
