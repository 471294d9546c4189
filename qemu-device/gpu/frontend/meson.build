# SPDX-License-Identifier: MIT

gpu_sources += files('bus.c', 'frontend.c', 'mmu.c', 'page_set.c', 'registers.c', 'window.c')
