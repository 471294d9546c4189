# SPDX-License-Identifier: GPL-2.0

vtile-y := \
	vtile_args.o \
	vtile_ctx.o \
	vtile_device.o \
	vtile_drv.o \
	vtile_fence.o \
	vtile_gem.o \
	vtile_job.o \
	vtile_ledger.o \
	vtile_mmu.o \
	vtile_params.o \
	vtile_ring.o \
	vtile_submit.o \
	vtile_tiling.o \
	vtile_trace.o \
	vtile_vm.o

vtile-$(CONFIG_DEBUG_FS) += vtile_debugfs.o

CFLAGS_vtile_trace.o := -I$(src)

obj-$(CONFIG_DRM_VTILE) += vtile.o
