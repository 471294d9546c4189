# SPDX-License-Identifier: MIT

# Every test prints TAP. The suite "full" is left to `make test-full`.
add_test_setup('quick', exclude_suites: 'full', is_default: true)
add_test_setup('full')

vtile_host = find_program('../vtile-host')
vtile_vm = find_program('../vtile-vm')

# The sanitized build holds the unit tests; the optimised one, all that run the product.
if get_option('b_sanitize') != 'none'
  subdir('unit')
else
  subdir('selftests')
  subdir('userspace')
  subdir('host')
  subdir('conformance')
  subdir('reference')
  subdir('results')
  subdir('device')
  subdir('bench')
endif
