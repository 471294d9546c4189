# SPDX-License-Identifier: MIT

host_preload = shared_library(
  'vtile-host',
  files('preload/channel.c', 'preload/intercept.c'),
  gnu_symbol_visibility: 'hidden',
  install: true,
)

driver = '../../drivers/gpu/drm/vtile'
host_server = executable(
  'vtile-host-server',
  files(
    driver / 'vtile_args.c',
    driver / 'vtile_ledger.c',
    driver / 'vtile_params.c',
    driver / 'vtile_tiling.c',
    'server/buffer.c',
    'server/call.c',
    'server/context.c',
    'server/debugfs.c',
    'server/dma_buf.c',
    'server/fence.c',
    'server/file.c',
    'server/gem.c',
    'server/ids.c',
    'server/loop.c',
    'server/main.c',
    'server/nodes.c',
    'server/queue.c',
    'server/space.c',
    'server/submit.c',
    'server/sync_file.c',
    'server/syncobj.c',
    'server/util.c',
    'server/wait.c',
  ),
  dependencies: [dependency('glib-2.0', include_type: 'system'), gpu_dep],
  install: true,
  install_dir: get_option('libexecdir'),
)
