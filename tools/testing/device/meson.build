# SPDX-License-Identifier: MIT

test('qtest', find_program('qtest.sh'), protocol: 'tap', suite: 'device', timeout: 300)
test('shadow', find_program('shadow_test.sh'), protocol: 'tap', suite: 'vm', timeout: 900)

code_test = executable('code_test', 'code_test.c', dependencies: vtile_dep)
test(
  'code',
  vtile_vm,
  args: ['--timeout', '300', '--', code_test],
  protocol: 'tap',
  suite: 'vm',
  timeout: 400,
)

latency = executable('latency', 'latency.c', dependencies: vtile_dep)
benchmark('latency', vtile_vm, args: ['--timeout', '300', '--', latency], timeout: 400)
