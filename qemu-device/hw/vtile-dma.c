/*
 * vtile: the GPU's access to guest memory
 *
 * The GPU uses host pointers, never the memory API's accessors. So DMA cannot
 * reach a device, this one included, or take the BQL.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "exec/ramblock.h"
#include "qemu/log.h"
#include "qemu/main-loop.h"
#include "qemu/rcu.h"

#include "trace.h"
#include "vtile.h"

static void vtile_unref_region(gpointer region)
{
    memory_region_unref(region);
}

static void vtile_pin(VTileState *s, MemoryRegion *mr)
{
    if (!g_ptr_array_find(s->pinned, mr, NULL)) {
        trace_vtile_dma_pin(memory_region_name(mr));
        memory_region_ref(mr);
        g_ptr_array_add(s->pinned, mr);
    }
}

static void vtile_unpin_bh(void *regions)
{
    g_ptr_array_unref(regions);
}

static void vtile_dma_release(struct vt_bus *bus)
{
    VTileState *s = vtile_from_bus(bus);

    if (!s->pinned->len) {
        return;
    }
    trace_vtile_dma_release();
    /* The last reference finalizes the region's owner, which needs the BQL. */
    aio_bh_schedule_oneshot(qemu_get_aio_context(), vtile_unpin_bh, s->pinned);
    s->pinned = g_ptr_array_new_with_free_func(vtile_unref_region);
}

/* Huge pages from hugetlbfs cannot be mapped a small page at a time. */
static bool vtile_can_map(RAMBlock *block)
{
    return qemu_ram_is_shared(block) &&
           qemu_ram_pagesize(block) == qemu_real_host_page_size();
}

static bool vtile_dma_translate(struct vt_bus *bus, uint64_t address,
                                uint64_t size, bool write, struct vt_ram *ram)
{
    const MemTxAttrs attrs = { .memory = true };
    VTileState *s = vtile_from_bus(bus);
    MemoryRegion *mr;
    hwaddr offset;

    RCU_READ_LOCK_GUARD();
    mr = address_space_translate(pci_get_address_space(&s->parent_obj), address,
                                 &offset, &size, write, attrs);
    /* Asking as for a write rules out ROM as well. */
    if (!memory_access_is_direct(mr, true, attrs) || !size) {
        trace_vtile_err_dma(address, write);
        qemu_log_mask(LOG_GUEST_ERROR,
                      "vtile: DMA address 0x%" PRIx64 " is not RAM\n", address);
        return false;
    }

    vtile_pin(s, mr);
    *ram = (struct vt_ram){
        .host = qemu_map_ram_ptr(mr->ram_block, offset),
        .size = size,
        .fd = vtile_can_map(mr->ram_block) ? memory_region_get_fd(mr) : -1,
        .offset = mr->ram_block->fd_offset + offset,
    };
    return true;
}

/*
 * Only unmapping both marks pages dirty and discards code translated from them.
 * It also drops a reference, so it is given one.
 */
static void vtile_dma_written(struct vt_bus *bus, uint8_t *host, uint64_t size)
{
    AddressSpace *as = pci_get_address_space(&vtile_from_bus(bus)->parent_obj);

    while (size) {
        ram_addr_t offset;
        MemoryRegion *mr = memory_region_from_host(host, &offset);
        uint64_t length = MIN(size, mr->ram_block->max_length - offset);

        memory_region_ref(mr);
        address_space_unmap(as, host, length, true, length);
        host += length;
        size -= length;
    }
}

static void vtile_region_del(MemoryListener *listener,
                             MemoryRegionSection *section)
{
    VTileState *s = container_of(listener, VTileState, listener);

    if (memory_region_is_ram(section->mr) ||
        memory_region_is_iommu(section->mr)) {
        s->ram_removed = true;
    }
}

/* Any earlier, and the job thread could translate through the old map again. */
static void vtile_memory_commit(MemoryListener *listener)
{
    VTileState *s = container_of(listener, VTileState, listener);

    if (s->ram_removed) {
        s->ram_removed = false;
        vt_frontend_memory_changed(s->frontend);
    }
}

void vtile_dma_init(VTileState *s)
{
    s->pinned = g_ptr_array_new_with_free_func(vtile_unref_region);
    s->bus.translate = vtile_dma_translate;
    s->bus.written = vtile_dma_written;
    s->bus.release = vtile_dma_release;
    s->listener = (MemoryListener){
        .name = TYPE_VTILE,
        .region_del = vtile_region_del,
        .commit = vtile_memory_commit,
    };
    memory_listener_register(&s->listener,
                             pci_get_address_space(&s->parent_obj));
}

void vtile_dma_exit(VTileState *s)
{
    memory_listener_unregister(&s->listener);
    g_ptr_array_unref(s->pinned);
}
