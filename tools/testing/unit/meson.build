# SPDX-License-Identifier: MIT

# NAME is built from NAME_test.c and any further 'sources', and links 'dependencies'.
unit_tests = {}

# Commands, geometry and raster
rig = {
  'dependencies': [
    declare_dependency(
      link_with: static_library('rig', 'rig.c', dependencies: vtile_asm_dep),
      dependencies: [gpu_dep, vtile_asm_dep],
    ),
  ],
  'depends': shader_compiler,
  'env': {'SHADER_COMPILER': shader_compiler.full_path()},
}
unit_tests += {'commands': rig, 'geometry': rig, 'raster': rig, 'surface': rig}

# Device
unit_tests += {'frontend': rig + {'sources': ['fake_bus.c']}}
unit_tests += {'mmu': {'sources': ['fake_bus.c'], 'dependencies': [gpu_dep]}}

# Driver
driver = '../../../drivers/gpu/drm/vtile'
unit_tests += {'sizing': {'sources': [driver / 'vtile_params.c', driver / 'vtile_tiling.c']}}

# Model
lab = rig + {'sources': ['lab.c']}
unit_tests += {
  'allocator': lab,
  'cache_tile': lab,
  'model': lab,
  'settings': {'dependencies': [gpu_dep]},
  'texel_cache': lab,
  'work': lab + {'c_args': '-Wno-psabi'},
}

# Shader
unit_tests += {'validate': {'dependencies': [isa_dep]}}
foreach name : ['cache', 'flow', 'format', 'fragment', 'op']
  unit_tests += {
    'kernel_' + name: {
      'sources': ['isa_reference.c', 'kernel_lab.c'],
      'c_args': '-DSHADER_COMPILER="@0@"'.format(shader_compiler.full_path()),
      'dependencies': [gpu_dep, vtile_asm_dep],
      'depends': [shader_compiler],
    },
  }
endforeach

# Texture
unit_tests += {
  'texture': {
    'sources': ['kernel_lab.c', 'texture/generate.c', 'texture/reference.c', 'texture/rig.c'],
    'c_args': '-DSHADER_COMPILER="@0@"'.format(shader_compiler.full_path()),
    'dependencies': [gpu_dep, vtile_asm_dep],
    'depends': shader_compiler,
  },
  'texture_packet': {'dependencies': [gpu_dep]},
}

# Userspace
unit_tests += {'asm': {'dependencies': [vtile_asm_dep]}}

foreach name, unit : unit_tests
  program = executable(
    name + '_test',
    [name + '_test.c', 'leak_check.c'] + unit.get('sources', []),
    # The harness's fixtures have no prototypes, and tests leave most of a packet zero.
    c_args: ['-Wno-missing-prototypes', '-Wno-missing-field-initializers']
    + unit.get('c_args', []),
    link_args: '-Wl,--wrap=_exit',
    dependencies: [m_dep] + unit.get('dependencies', []),
  )
  test(
    name,
    program,
    depends: unit.get('depends', []),
    env: unit.get('env', {}),
    protocol: 'tap',
    suite: 'unit',
    timeout: 600,
  )
endforeach
