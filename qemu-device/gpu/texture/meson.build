# SPDX-License-Identifier: MIT

gpu_sources += files('texture.c')

# These are part of the shader compiler.
texture_compiler_sources = files(
  'address.c',
  'bilinear8.c',
  'cube.c',
  'filter.c',
  'footprint.c',
  'lod.c',
  'sample.c',
  'wrap.c',
)
