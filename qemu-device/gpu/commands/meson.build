# SPDX-License-Identifier: MIT

gpu_sources += files('decoder.c', 'draw.c', 'pass.c', 'pipeline.c', 'state.c', 'transfer.c')
