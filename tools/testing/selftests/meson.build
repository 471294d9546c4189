# SPDX-License-Identifier: MIT

selftest_helpers = static_library('selftest', 'client.c', 'job.c', dependencies: vtile_asm_dep)

selftests = {}
foreach name : ['arguments', 'counters', 'fence', 'hang', 'kernel', 'race', 'render', 'tiling']
  program = executable(
    name + '_test',
    name + '_test.c',
    # The harness defines a fixture's functions without declaring them.
    c_args: '-Wno-missing-prototypes',
    dependencies: threads_dep,
    link_with: selftest_helpers,
  )
  selftests += {name: program}
endforeach

# What job_gate() needs.
gate_options = ['-d', 'model=off,loop-limit=4294967295']
other_machine = [
  '-d', 'gpcs=3,l2-size=768K,l2-tile-percent=40',
  '-m', 'surface_factor=60,aa_factor=30,budget_share=90',
]

# Each is a name, a program and the launcher's options.
selftest_runs = [
  ['arguments', 'arguments', []],
  ['counters', 'counters', []],
  ['counters-without-model', 'counters', ['-d', 'model=off']],
  ['fence', 'fence', gate_options],
  ['hang', 'hang', ['-d', 'loop-limit=4294967295', '-m', 'hang_ms=3000']],
  ['race', 'race', []],
  ['render', 'render', []],
  ['tiling', 'tiling', []],
  ['tiling-on-another-machine', 'tiling', other_machine],
]

foreach suite, launcher : {'host': vtile_host, 'vm': vtile_vm}
  foreach run : selftest_runs + (suite == 'vm' ? [['kernel', 'kernel', gate_options]] : [])
    test(
      'selftest-@0@-@1@'.format(suite, run[0]),
      launcher,
      args: (suite == 'vm' ? ['--timeout', '600'] : []) + run[2] + ['--', selftests[run[1]]],
      protocol: 'tap',
      suite: suite,
      timeout: 700,
    )
  endforeach
endforeach
