# SPDX-License-Identifier: MIT

gpu_sources += files('cache.c', 'client.c')
gpu_deps += isa_dep

subdir('compiler')
