/* SPDX-License-Identifier: GPL-2.0 */
#ifndef VTILE_MMU_H
#define VTILE_MMU_H

#include <linux/types.h>

struct sg_table;
struct vtile_device;

/**
 * struct vtile_mmu - The page tables of one address space. Its owner does the locking.
 */
struct vtile_mmu {
	/** @vdev: The device. */
	struct vtile_device *vdev;
	/** @space: The tag of its translations in the device's TLB. */
	u32 space;
	/** @directory: The top level. */
	__le64 *directory;
	/** @directory_dma: The device's address for @directory. */
	dma_addr_t directory_dma;
	/** @tables: The table under each directory entry, or NULL. They stay until the end. */
	__le64 **tables;
};

int vtile_mmu_init(struct vtile_mmu *mmu, struct vtile_device *vdev);
void vtile_mmu_fini(struct vtile_mmu *mmu);
int vtile_mmu_map(struct vtile_mmu *mmu, u32 first, u32 pages, struct sg_table *sgt, bool write);
void vtile_mmu_unmap(struct vtile_mmu *mmu, u32 first, u32 pages);

#endif /* VTILE_MMU_H */
