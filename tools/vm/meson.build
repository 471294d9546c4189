# SPDX-License-Identifier: MIT

executable('vtile-init', 'init.c', 'channel.c', dependencies: threads_dep)
executable('vtile-supervisor', 'supervisor.c', 'machine.c', 'channel.c', dependencies: threads_dep)
