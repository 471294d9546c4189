# SPDX-License-Identifier: MIT

project(
  'vtile',
  'c',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>= 1.7',
  default_options: {
    'buildtype': 'debugoptimized',
    'c_std': 'gnu17',
    'libdir': 'lib',
    'warning_level': '2',
    'werror': true,
  },
)

cc = meson.get_compiler('c')
libdrm_dep = dependency('libdrm')
m_dep = cc.find_library('m')
threads_dep = dependency('threads')

add_project_arguments(
  '-D_GNU_SOURCE',
  # Pixels and counters must not depend on whether the host has fused multiply-add.
  '-ffp-contract=off',
  '-fno-strict-aliasing',
  '-Wformat=2',
  '-Wmissing-prototypes',
  '-Wshadow',
  '-Wstrict-prototypes',
  '-Wundef',
  '-Wvla',
  '-Wwrite-strings',
  '-Wno-unused-parameter',
  language: 'c',
)
add_project_dependencies(
  declare_dependency(
    include_directories: ['include', 'include/uapi', 'drivers/gpu/drm/vtile', 'qemu-device'],
  ),
  # The uAPI header includes drm.h.
  libdrm_dep.partial_dependency(compile_args: true).as_system(),
  language: 'c',
)

subdir('lib')
subdir('qemu-device/gpu')
subdir('userspace/libvtile')
subdir('userspace/cli')
subdir('userspace/host')
subdir('tools/vm')
subdir('tools/testing')
