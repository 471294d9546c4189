# SPDX-License-Identifier: MIT

sharing_test = executable(
  'sharing_test',
  'sharing_test.c',
  c_args: '-Wno-missing-prototypes', # for the harness's fixtures
  dependencies: [threads_dep, vtile_dep],
)

# One case needs a job that only the watchdog ends.
foreach suite, launcher : {'host': vtile_host, 'vm': vtile_vm}
  test(
    'sharing-' + suite,
    launcher,
    args: ['-d', 'loop-limit=4294967295', '-m', 'hang_ms=3000', '--', sharing_test],
    protocol: 'tap',
    suite: suite,
    timeout: 600,
  )
endforeach

test(
  'vtile-host',
  find_program('launcher_test.sh'),
  args: triangle,
  protocol: 'tap',
  suite: 'host',
  timeout: 600,
)

stop_test = executable('stop_test', 'stop_test.c', link_with: selftest_helpers)
test(
  'stop',
  vtile_host,
  args: gate_options + ['-m', 'hang_ms=3000', '--', stop_test],
  protocol: 'tap',
  suite: 'host',
  timeout: 200,
)
