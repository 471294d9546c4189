# SPDX-License-Identifier: GPL-2.0-or-later

system_ss.add(when: 'CONFIG_VTILE',
              if_true: [files('vtile.c', 'vtile-dma.c'), vtile_gpu])
