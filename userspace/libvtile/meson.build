# SPDX-License-Identifier: MIT

vtile_include = include_directories('include')

# The assembler needs no device, so tests of the GPU library link it alone.
vtile_asm = static_library(
  'vtile-asm',
  'asm/assembler.c',
  'asm/disassembler.c',
  'asm/encoder.c',
  'asm/parser.c',
  include_directories: vtile_include,
  dependencies: isa_dep,
  gnu_symbol_visibility: 'hidden',
)
vtile_asm_dep = declare_dependency(
  link_with: vtile_asm,
  include_directories: vtile_include,
  dependencies: isa_dep,
)

vtile_sources = files('bo.c', 'context.c', 'device.c', 'error.c', 'image.c', 'job.c', 'va.c')
libvtile = shared_library(
  'vtile',
  vtile_sources,
  # vtile-uninstalled.pc lists only the folders that are named here.
  include_directories: [vtile_include, include_directories('../../include', '../../include/uapi')],
  link_whole: vtile_asm,
  dependencies: [isa_dep, libdrm_dep, threads_dep],
  gnu_symbol_visibility: 'hidden',
  version: meson.project_version(),
  install: true,
)
vtile_dep = declare_dependency(
  link_with: libvtile,
  include_directories: vtile_include,
  dependencies: libdrm_dep,
)

install_subdir('include/vtile', install_dir: get_option('includedir'))
install_headers('../../include/vtile/isa.h', '../../include/vtile/packets.h', subdir: 'vtile')
install_subdir('../../include/uapi/drm', install_dir: get_option('includedir') / 'vtile/uapi')
import('pkgconfig').generate(
  libvtile,
  description: 'Buffers, jobs, fences and shaders for the vtile GPU',
  requires: libdrm_dep,
  libraries: '${rpath}',
  variables: {'rpath': ''},
  uninstalled_variables: {'rpath': '-Wl,-rpath,${prefix}/userspace/libvtile'},
  subdirs: ['.', 'vtile/uapi'],
)

triangle = executable('triangle', 'examples/triangle.c', dependencies: vtile_dep)
