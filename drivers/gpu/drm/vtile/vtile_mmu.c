// SPDX-License-Identifier: GPL-2.0

#include <linux/dma-mapping.h>
#include <linux/scatterlist.h>

#include <drm/drm_drv.h>

#include "vtile_device.h"
#include "vtile_mmu.h"

#define VTILE_DIRECTORY_SIZE (VTILE_DIRECTORY_ENTRIES * sizeof(__le64))
#define VTILE_TABLE_SIZE (VTILE_TABLE_ENTRIES * sizeof(__le64))

int vtile_mmu_init(struct vtile_mmu *mmu, struct vtile_device *vdev)
{
	int space = ida_alloc_max(&vdev->spaces, VTILE_MAX_SPACES - 1, GFP_KERNEL);

	if (space < 0)
		return space;

	mmu->vdev = vdev;
	mmu->space = space;
	mmu->tables = kvcalloc(VTILE_DIRECTORY_ENTRIES, sizeof(*mmu->tables), GFP_KERNEL_ACCOUNT);
	if (!mmu->tables)
		goto err_free_space;

	mmu->directory = dma_alloc_coherent(vdev->drm.dev, VTILE_DIRECTORY_SIZE,
					    &mmu->directory_dma, GFP_KERNEL_ACCOUNT);
	if (!mmu->directory)
		goto err_free_tables;
	return 0;

err_free_tables:
	kvfree(mmu->tables);
err_free_space:
	ida_free(&vdev->spaces, space);
	return -ENOMEM;
}

/* Everything has been unmapped, so the device has nothing cached under the tag. */
void vtile_mmu_fini(struct vtile_mmu *mmu)
{
	struct device *dev = mmu->vdev->drm.dev;

	for (u32 i = 0; i < VTILE_DIRECTORY_ENTRIES; i++) {
		if (mmu->tables[i])
			dma_free_coherent(dev, VTILE_TABLE_SIZE, mmu->tables[i],
					  le64_to_cpu(mmu->directory[i]) & VTILE_PTE_ADDRESS_MASK);
	}
	dma_free_coherent(dev, VTILE_DIRECTORY_SIZE, mmu->directory, mmu->directory_dma);
	kvfree(mmu->tables);
	ida_free(&mmu->vdev->spaces, mmu->space);
}

static int vtile_mmu_add_tables(struct vtile_mmu *mmu, u32 first, u32 pages)
{
	u32 last = (first + pages - 1) / VTILE_TABLE_ENTRIES;
	dma_addr_t dma;

	for (u32 i = first / VTILE_TABLE_ENTRIES; i <= last; i++) {
		if (mmu->tables[i])
			continue;

		mmu->tables[i] = dma_alloc_coherent(mmu->vdev->drm.dev, VTILE_TABLE_SIZE, &dma,
						    GFP_KERNEL_ACCOUNT);
		if (!mmu->tables[i])
			return -ENOMEM;

		/* A running job must not find the table before its zeroes. */
		dma_wmb();
		WRITE_ONCE(mmu->directory[i], cpu_to_le64(dma | VTILE_PTE_VALID));
	}
	return 0;
}

static void vtile_mmu_set(struct vtile_mmu *mmu, u32 page, u64 entry)
{
	__le64 *table = mmu->tables[page / VTILE_TABLE_ENTRIES];

	WRITE_ONCE(table[page % VTILE_TABLE_ENTRIES], cpu_to_le64(entry));
}

/* An imported buffer's segments are the exporter's choice. */
static bool vtile_mmu_can_map(struct sg_table *sgt, u32 pages)
{
	struct scatterlist *sg;
	unsigned int i;
	u64 found = 0;

	for_each_sgtable_dma_sg(sgt, sg, i) {
		if (!IS_ALIGNED(sg_dma_address(sg) | sg_dma_len(sg), VTILE_PAGE_SIZE))
			return false;
		found += sg_dma_len(sg) >> VTILE_PAGE_SHIFT;
	}
	return found >= pages;
}

/* Maps all of the GPU pages from @first, or none. */
int vtile_mmu_map(struct vtile_mmu *mmu, u32 first, u32 pages, struct sg_table *sgt, bool write)
{
	u64 flags = VTILE_PTE_VALID | (write ? VTILE_PTE_WRITE : 0);
	struct scatterlist *sg;
	u32 page = first;
	unsigned int i;
	int ret;

	if (!vtile_mmu_can_map(sgt, pages))
		return -EINVAL;

	ret = vtile_mmu_add_tables(mmu, first, pages);
	if (ret)
		return ret;

	for_each_sgtable_dma_sg(sgt, sg, i) {
		for (u32 at = 0; at < sg_dma_len(sg) && page < first + pages; at += VTILE_PAGE_SIZE)
			vtile_mmu_set(mmu, page++, (sg_dma_address(sg) + at) | flags);
	}
	return 0;
}

/* Returns once no job can reach the pages. One that was using them has been stopped. */
void vtile_mmu_unmap(struct vtile_mmu *mmu, u32 first, u32 pages)
{
	struct vtile_device *vdev = mmu->vdev;
	int cookie;

	for (u32 page = first; page < first + pages; page++)
		vtile_mmu_set(mmu, page, 0);

	if (!drm_dev_enter(&vdev->drm, &cookie))
		return;

	mutex_lock(&vdev->tlb_lock);
	vtile_write(vdev, VTILE_REG_TLB_FIRST_PAGE, first);
	vtile_write(vdev, VTILE_REG_TLB_PAGES, pages);
	vtile_write(vdev, VTILE_REG_TLB_INVALIDATE, mmu->space);
	/* A job that a reset is stopping may be using the pages as well. */
	vtile_device_wait(vdev, VTILE_STATUS_INVALIDATING | VTILE_STATUS_RESETTING);
	mutex_unlock(&vdev->tlb_lock);

	drm_dev_exit(cookie);
}
