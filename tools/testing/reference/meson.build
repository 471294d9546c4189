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

programs = {
  'RANDOM_JOBS': random_jobs.full_path(),
  'REFERENCE': reference.full_path(),
  'SHADER_COMPILER': shader_compiler.full_path(),
}
options = {'depends': [reference, random_jobs], 'protocol': 'tap', 'timeout': 1800}
reference_test = find_program('reference_test.sh')

test('reference', reference_test, env: programs, suite: 'model', kwargs: options)
test('repeatable', find_program('repeatable_test.sh'), suite: 'model', kwargs: options)
test(
  'reference-long',
  reference_test,
  args: 'random_jobs_exercise_every_counter',
  env: programs + {'SEEDS': '200'},
  suite: 'full',
  kwargs: options,
)
