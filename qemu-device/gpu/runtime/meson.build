# SPDX-License-Identifier: MIT

gpu_sources += files('arena.c', 'control.c', 'playback.c', 'worker.c', 'workers.c')
