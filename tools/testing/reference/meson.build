# SPDX-License-Identifier: MIT

reference = executable(
  'reference',
  ['allocator.c', 'clock.c', 'l2.c', 'main.c', 'texel.c', 'ways.c'],
  dependencies: dependency('glib-2.0'),
)
random_jobs = executable(
  'random_jobs',
  ['random_jobs.c', '../unit/rig.c'],
  c_args: '-Wno-missing-field-initializers',
  dependencies: [gpu_dep, vtile_asm_dep],
)

foreach name : ['reference', 'repeatable']
  test(
    name,
    find_program(name + '_test.sh'),
    depends: [reference, random_jobs],
    env: {
      'RANDOM_JOBS': random_jobs.full_path(),
      'REFERENCE': reference.full_path(),
      'SHADER_COMPILER': shader_compiler.full_path(),
    },
    protocol: 'tap',
    suite: 'model',
    timeout: 1200,
  )
endforeach
