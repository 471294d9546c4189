# SPDX-License-Identifier: MIT

# Each block adds to these lists. The files in gpu_simd_sources are compiled twice: see simd.h.
gpu_sources = []
gpu_simd_sources = []
gpu_deps = [dependency('threads'), meson.get_compiler('c').find_library('m')]

gpu_sources += files('engine.c', 'renderer.c', 'settings.c')

# Blocks
subdir('model')
subdir('frontend')
subdir('runtime')
subdir('commands')
subdir('geometry')
subdir('raster')
subdir('texture')
subdir('shader')

# No vector is passed from one file to another, so their calling convention is moot.
gpu_args = ['-Wno-psabi', '-fno-math-errno', '-fno-semantic-interposition']

gpu_simd_libs = []
foreach name, march : {'baseline': 'x86-64-v2', 'avx2': 'x86-64-v3'}
  gpu_simd_libs += static_library(
    'vtile-gpu-' + name,
    gpu_simd_sources,
    # Tracking variables through this much inlining would double the build time.
    c_args: gpu_args + ['-march=' + march, '-g1'],
    dependencies: gpu_deps,
  )
endforeach

gpu_static = static_library(
  'vtile-gpu',
  gpu_sources,
  c_args: gpu_args + ['-march=x86-64-v2'],
  link_whole: gpu_simd_libs,
  dependencies: gpu_deps,
)
gpu_dep = declare_dependency(link_with: gpu_static, dependencies: gpu_deps)

gpu_shared = shared_library('vtile-gpu', link_whole: gpu_static, dependencies: gpu_deps)
