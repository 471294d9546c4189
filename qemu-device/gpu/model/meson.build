# SPDX-License-Identifier: MIT

gpu_sources += files(
  'allocator.c',
  'bins.c',
  'dram.c',
  'model.c',
  'order.c',
  'record.c',
  'record_geometry.c',
  'schedule.c',
  'shared_portion.c',
  'tile_portion.c',
  'trace.c',
)
gpu_simd_sources += files(
  'record_targets.c',
  'record_texels.c',
  'shared_requests.c',
  'texel_cache.c',
)
