# SPDX-License-Identifier: MIT

isa_dep = declare_dependency(link_with: static_library('vtile-isa', 'validate.c', pic: true))
