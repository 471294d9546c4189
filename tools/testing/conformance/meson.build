# SPDX-License-Identifier: MIT

# Both renderers and the comparison of their pictures; the benchmark uses them too.
reference_deps = [dependency('epoxy'), m_dep, renderer_dep, stb_dep]
reference_dep = declare_dependency(
  link_with: static_library(
    'reference',
    files('difference.c', 'llvmpipe.c', 'stage.c', 'twin.c', 'twin_shaders.c'),
    dependencies: reference_deps,
  ),
  include_directories: '.',
  dependencies: reference_deps,
)

foreach name, sources : {'scenes': [], 'pipeline': ['pair.c', 'pair_state.c']}
  program = executable(
    name + '_test',
    [name + '_test.c'] + sources,
    c_args: '-Wno-missing-prototypes', # for the harness's fixtures
    dependencies: reference_dep,
  )
  test(
    'llvmpipe-' + name,
    vtile_host,
    args: ['--', program.full_path()],
    depends: program,
    protocol: 'tap',
    suite: 'conformance',
    timeout: 1200,
    workdir: meson.current_build_dir(),
  )
endforeach
