# SPDX-License-Identifier: MIT

gpu_sources += files('texture.c')
