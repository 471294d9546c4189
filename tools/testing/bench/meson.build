# SPDX-License-Identifier: MIT

executable('bench-worker', 'worker.c', dependencies: reference_dep)
