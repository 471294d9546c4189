/*
 * vtile, a virtual tile-based GPU: the PCI device
 *
 * The GPU itself is libvtile-gpu, and vtile_regs.h is its specification.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "hw/pci/msix.h"
#include "hw/qdev-properties.h"
#include "migration/vmstate.h"
#include "qapi/error.h"
#include "qapi/visitor.h"
#include "qemu/log.h"
#include "qemu/main-loop.h"
#include "qemu/module.h"
#include "qemu/rcu.h"
#include "system/runstate.h"

#include "trace.h"
#include "vtile.h"
#include "vtile_regs.h"

#define VTILE_COMPILER "vtile-shader-compiler"

static uint64_t vtile_regs_read(void *opaque, hwaddr offset, unsigned size)
{
    VTileState *s = opaque;
    uint32_t value;

    if (!vt_frontend_read(s->frontend, offset, &value)) {
        qemu_log_mask(LOG_GUEST_ERROR,
                      "vtile: no register to read at 0x%" HWADDR_PRIx "\n",
                      offset);
    }
    trace_vtile_read(offset, value);
    return value;
}

static void vtile_regs_write(void *opaque, hwaddr offset, uint64_t value,
                             unsigned size)
{
    VTileState *s = opaque;

    trace_vtile_write(offset, value);
    if (!vt_frontend_write(s->frontend, offset, value)) {
        qemu_log_mask(LOG_GUEST_ERROR,
                      "vtile: no register to write at 0x%" HWADDR_PRIx "\n",
                      offset);
    }
}

/* A vCPU may have been waiting for the BQL while the device was unplugged. */
static bool vtile_regs_accepts(void *opaque, hwaddr offset, unsigned size,
                               bool is_write, MemTxAttrs attrs)
{
    VTileState *s = opaque;

    return s->frontend;
}

static const MemoryRegionOps vtile_regs_ops = {
    .read = vtile_regs_read,
    .write = vtile_regs_write,
    .endianness = DEVICE_LITTLE_ENDIAN,
    .valid.min_access_size = 4,
    .valid.max_access_size = 4,
    .valid.accepts = vtile_regs_accepts,
};

static void vtile_interrupt_bh(void *opaque)
{
    VTileState *s = opaque;
    unsigned vectors = vt_frontend_take_interrupts(s->frontend);

    for (unsigned vector = 0; vector < VTILE_VECTOR_COUNT; vector++) {
        if (vectors & BIT(vector) && msix_enabled(&s->parent_obj)) {
            trace_vtile_interrupt(vector);
            msix_notify(&s->parent_obj, vector);
        }
    }
}

static void vtile_notify(struct vt_bus *bus)
{
    qemu_bh_schedule(vtile_from_bus(bus)->interrupt_bh);
}

static void vtile_job_finished(struct vt_bus *bus,
                               const struct vtile_ring_entry *entry,
                               const struct vt_job_result *result)
{
    trace_vtile_job(entry->fence, entry->context, entry->space, result->fault);
    if (result->fault) {
        qemu_log_mask(LOG_GUEST_ERROR,
                      "vtile: job %llu failed at GPU address 0x%x: %s\n",
                      entry->fence, result->fault_address, result->cause);
    }
}

static void *vtile_job_thread(void *opaque)
{
    VTileState *s = opaque;

    rcu_register_thread();
    vt_frontend_serve(s->frontend);
    rcu_unregister_thread();
    return NULL;
}

static void vtile_vm_state_change(void *opaque, bool running, RunState state)
{
    VTileState *s = opaque;

    /* Pausing waits for the end of a tile, which a shader can put off. */
    if (state == RUN_STATE_SHUTDOWN) {
        vt_frontend_reset(s->frontend);
    }
    vt_frontend_set_pause(s->frontend, !running);
}

static bool vtile_is_bus_master(PCIDevice *pdev)
{
    return pdev->bus_master_enable_region.enabled;
}

static void vtile_config_write(PCIDevice *pdev, uint32_t address,
                               uint32_t value, int length)
{
    bool was_bus_master = vtile_is_bus_master(pdev);

    pci_default_write_config(pdev, address, value, length);
    if (was_bus_master && !vtile_is_bus_master(pdev)) {
        vt_frontend_abort_dma(VTILE(pdev)->frontend);
    }
}

static void vtile_reset_hold(Object *obj, ResetType type)
{
    trace_vtile_reset();
    vt_frontend_reset(VTILE(obj)->frontend);
}

/* The shader compiler is installed beside QEMU. */
static char *vtile_find_compiler(Error **errp)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *self = g_file_read_link("/proc/self/exe", &error);
    g_autofree char *folder = NULL;

    if (!self) {
        error_setg(errp, "cannot find " VTILE_COMPILER ": %s", error->message);
        return NULL;
    }
    folder = g_path_get_dirname(self);
    return g_build_filename(folder, VTILE_COMPILER, NULL);
}

static struct vt_engine *vtile_create_engine(VTileState *s, Error **errp)
{
    g_autofree char *compiler = vtile_find_compiler(errp);
    struct vt_engine *engine = NULL;
    char error[VT_ERROR_SIZE];
    sigset_t all, saved;

    if (!compiler) {
        return NULL;
    }

    /* As in qemu_thread_create(), new threads leave signals to the main loop. */
    sigfillset(&all);
    sigdelset(&all, SIGSEGV);
    sigdelset(&all, SIGFPE);
    sigdelset(&all, SIGILL);
    pthread_sigmask(SIG_SETMASK, &all, &saved);
    if (vt_settings_check(&s->settings, error)) {
        engine = vt_engine_create(&s->settings, compiler, error);
    }
    pthread_sigmask(SIG_SETMASK, &saved, NULL);

    if (!engine) {
        error_setg(errp, "%s", error);
    }
    return engine;
}

static void vtile_destroy_gpu(VTileState *s)
{
    g_clear_pointer(&s->frontend, vt_frontend_destroy);
    g_clear_pointer(&s->engine, vt_engine_destroy);
}

static void vtile_realize(PCIDevice *pdev, Error **errp)
{
    VTileState *s = VTILE(pdev);

    s->engine = vtile_create_engine(s, errp);
    if (!s->engine) {
        return;
    }
    s->frontend = vt_frontend_create(&s->bus, s->engine, &s->settings);
    if (!s->frontend) {
        error_setg(errp, "not enough memory for the front end");
        vtile_destroy_gpu(s);
        return;
    }
    if (msix_init_exclusive_bar(pdev, VTILE_VECTOR_COUNT, VTILE_MSIX_BAR,
                                errp)) {
        vtile_destroy_gpu(s);
        return;
    }

    for (unsigned vector = 0; vector < VTILE_VECTOR_COUNT; vector++) {
        msix_vector_use(pdev, vector);
    }
    memory_region_init_io(&s->regs, OBJECT(s), &vtile_regs_ops, s, "vtile-regs",
                          VTILE_REGS_SIZE);
    pci_register_bar(pdev, VTILE_REGS_BAR, PCI_BASE_ADDRESS_SPACE_MEMORY,
                     &s->regs);

    s->interrupt_bh = qemu_bh_new_guarded(vtile_interrupt_bh, s,
                                          &DEVICE(s)->mem_reentrancy_guard);
    s->bus.notify = vtile_notify;
    s->bus.job_finished = vtile_job_finished;
    vtile_dma_init(s);
    s->vm_state =
        qdev_add_vm_change_state_handler(DEVICE(s), vtile_vm_state_change, s);
    qemu_thread_create(&s->job_thread, "vtile-jobs", vtile_job_thread, s,
                       QEMU_THREAD_JOINABLE);
}

static void vtile_unrealize(PCIDevice *pdev)
{
    VTileState *s = VTILE(pdev);

    vt_frontend_stop(s->frontend);
    qemu_thread_join(&s->job_thread);
    qemu_del_vm_change_state_handler(s->vm_state);
    vtile_dma_exit(s);
    qemu_bh_delete(s->interrupt_bh);
    msix_unuse_all_vectors(pdev);
    msix_uninit_exclusive_bar(pdev);
    vtile_destroy_gpu(s);
}

static void vtile_get_setting(Object *obj, Visitor *v, const char *name,
                              void *opaque, Error **errp)
{
    g_autofree char *value = vt_settings_get(&VTILE(obj)->settings, name);

    visit_type_str(v, name, &value, errp);
}

static void vtile_set_setting(Object *obj, Visitor *v, const char *name,
                              void *opaque, Error **errp)
{
    g_autofree char *value = NULL;
    char error[VT_ERROR_SIZE];

    if (DEVICE(obj)->realized) {
        qdev_prop_set_after_realize(DEVICE(obj), name, errp);
    } else if (visit_type_str(v, name, &value, errp) &&
               !vt_settings_set(&VTILE(obj)->settings, name, value, error)) {
        error_setg(errp, "%s", error);
    }
}

static void vtile_add_settings(ObjectClass *klass)
{
    char help[VT_ERROR_SIZE];
    const char *name;

    for (unsigned i = 0; vt_settings_describe(i, &name, help); i++) {
        object_class_property_add(klass, name, "str", vtile_get_setting,
                                  vtile_set_setting, NULL, NULL);
        object_class_property_set_description(klass, name, help);
    }
}

static const VMStateDescription vmstate_vtile = {
    .name = TYPE_VTILE,
    .unmigratable = 1,
};

static void vtile_class_init(ObjectClass *klass, void *data)
{
    DeviceClass *dc = DEVICE_CLASS(klass);
    PCIDeviceClass *pc = PCI_DEVICE_CLASS(klass);

    pc->realize = vtile_realize;
    pc->exit = vtile_unrealize;
    pc->config_write = vtile_config_write;
    pc->vendor_id = VTILE_PCI_VENDOR_ID;
    pc->device_id = VTILE_PCI_DEVICE_ID;
    pc->revision = VTILE_PCI_REVISION;
    pc->class_id = PCI_CLASS_DISPLAY_OTHER;

    dc->desc = "Virtual tile-based GPU";
    dc->vmsd = &vmstate_vtile;
    set_bit(DEVICE_CATEGORY_DISPLAY, dc->categories);
    RESETTABLE_CLASS(klass)->phases.hold = vtile_reset_hold;
    vtile_add_settings(klass);
}

static void vtile_instance_init(Object *obj)
{
    vt_settings_init(&VTILE(obj)->settings);
}

static void vtile_instance_finalize(Object *obj)
{
    vt_settings_finish(&VTILE(obj)->settings);
}

static const TypeInfo vtile_types[] = {
    {
        .name = TYPE_VTILE,
        .parent = TYPE_PCI_DEVICE,
        .instance_size = sizeof(VTileState),
        .instance_init = vtile_instance_init,
        .instance_finalize = vtile_instance_finalize,
        .class_init = vtile_class_init,
        .interfaces =
            (InterfaceInfo[]){
                { INTERFACE_CONVENTIONAL_PCI_DEVICE },
                {},
            },
    },
};

DEFINE_TYPES(vtile_types)
