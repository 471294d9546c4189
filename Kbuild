# SPDX-License-Identifier: GPL-2.0
# Builds the driver outside a kernel tree: make -C /lib/modules/$(uname -r)/build M=$PWD

export CONFIG_DRM_VTILE := m

# vtile_drm.h includes "drm.h", which lies beside it only in a kernel tree.
subdir-ccflags-y := -I$(src)/include/uapi -I$(srctree)/include/uapi/drm

obj-m := drivers/gpu/drm/vtile/
