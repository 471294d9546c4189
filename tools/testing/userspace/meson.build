# SPDX-License-Identifier: MIT

programs = {
  'libvtile': executable(
    'libvtile_test',
    'libvtile_test.c',
    c_args: '-Wno-missing-prototypes',
    dependencies: vtile_dep,
  ),
  'cli': files('cli_test.sh'),
  'models': files('models_test.sh'),
}

foreach name, program : programs
  test(
    name,
    find_program('../../vtile-host'),
    args: ['--', program],
    depends: [triangle, vtile_cli],
    env: {'TRIANGLE': triangle.full_path()},
    protocol: 'tap',
    suite: 'userspace',
    timeout: 900,
  )
endforeach
