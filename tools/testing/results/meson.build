# SPDX-License-Identifier: MIT

test('results', find_program('results_test.sh'), protocol: 'tap', suite: 'model', timeout: 600)
