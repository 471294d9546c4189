/*
 * vtile, a virtual tile-based GPU
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef HW_VTILE_H
#define HW_VTILE_H

#include "hw/pci/pci_device.h"
#include "qemu/thread.h"

#include "gpu/frontend/frontend.h"

#define TYPE_VTILE "vtile"
OBJECT_DECLARE_SIMPLE_TYPE(VTileState, VTILE)

struct VTileState {
    PCIDevice parent_obj;

    struct vt_settings settings;
    struct vt_engine *engine;
    struct vt_frontend *frontend;
    struct vt_bus bus;

    MemoryRegion regs;
    MemoryListener listener;
    /* In the memory transaction that is being committed. */
    bool ram_removed;
    VMChangeStateEntry *vm_state;
    QEMUBH *interrupt_bh;

    /* Never takes the BQL, so it can be waited for under it. */
    QemuThread job_thread;
    /* The RAM regions that the job thread holds references to. */
    GPtrArray *pinned;
};

static inline VTileState *vtile_from_bus(struct vt_bus *bus)
{
    return container_of(bus, VTileState, bus);
}

/* Connects the front end to guest memory; the job thread must not be running. */
void vtile_dma_init(VTileState *s);
void vtile_dma_exit(VTileState *s);

#endif
