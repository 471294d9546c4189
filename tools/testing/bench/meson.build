# SPDX-License-Identifier: MIT

executable('bench-worker', 'worker.c', dependencies: reference_dep)

benchmark(
  'sampler',
  executable(
    'sampler-bench',
    'sampler.c',
    c_args: '-DSHADER_COMPILER="@0@"'.format(shader_compiler.full_path()),
    dependencies: [gpu_dep, vtile_asm_dep],
  ),
  depends: shader_compiler,
  timeout: 300,
)
