# SPDX-License-Identifier: MIT

compiler_sources = files(
  'access.c',
  'analysis.c',
  'blend.c',
  'compile.c',
  'footprint.c',
  'format.c',
  'fragment.c',
  'instruction.c',
  'interpolate.c',
  'ir.c',
  'ir_flow.c',
  'ir_memory.c',
  'ir_stages.c',
  'link.c',
  'main.c',
  'maths.c',
  'step.c',
  'target.c',
  'vertex.c',
)

# Linked statically, since loading the shared LLVM takes longer than compiling a kernel does.
# Meson's own dependency('llvm') would need a C++ compiler.
llvm_config = find_program('llvm-config-19')
llvm_include = run_command(llvm_config, '--includedir', check: true).stdout().strip()
llvm_libs = run_command(
  llvm_config,
  ['--link-static', '--ldflags', '--libs', 'passes', 'x86codegen'],
  check: true,
).stdout().split()
llvm_dep = declare_dependency(
  compile_args: ['-isystem', llvm_include],
  link_args: llvm_libs + ['-l:libstdc++.a', '-no-pie'],
  dependencies: [dependency('zlib'), dependency('libzstd'), m_dep],
)

shader_compiler = executable(
  'vtile-shader-compiler',
  compiler_sources + texture_compiler_sources,
  dependencies: [isa_dep, llvm_dep],
  install: true,
)
