# SPDX-License-Identifier: MIT

gpu_sources += files('raster.c')
gpu_simd_sources += files('attachment.c', 'coverage.c', 'shade.c', 'test.c', 'tile.c')
