# SPDX-License-Identifier: MIT

gpu_sources += files('assemble.c', 'batch.c', 'bins.c', 'clip.c', 'geometry.c')
gpu_simd_sources += files('setup.c')
