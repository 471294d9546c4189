# SPDX-License-Identifier: MIT

cli_include = include_directories('.')
assimp_dep = dependency('assimp')
cglm_dep = dependency('cglm').partial_dependency(compile_args: true)
glib_dep = dependency('glib-2.0', include_type: 'system')
json_dep = dependency('json-c', include_type: 'system')
png_dep = dependency('libpng', include_type: 'system')
stb_dep = dependency('stb', include_type: 'system')

# Scenes are plain data, so that other renderers can draw them too.
scene_dep = declare_dependency(
  link_with: static_library(
    'scene',
    'scene/camera.c',
    'scene/generators.c',
    'scene/import.c',
    'scene/import_files.c',
    'scene/import_material.c',
    'scene/import_texture.c',
    'scene/pavilion.c',
    'scene/scene.c',
    'scene/shapes.c',
    dependencies: [assimp_dep, cglm_dep, glib_dep, m_dep, stb_dep],
  ),
  include_directories: cli_include,
  dependencies: glib_dep,
)

# A shader joins its parts in this order.
shader_parts = custom_target(
  input: files(
    'draw/shaders/constants.vts',
    'draw/shaders/mesh.vts',
    'draw/shaders/surface.vts',
    'draw/shaders/texture.vts',
    'draw/shaders/cutout.vts',
    'draw/shaders/unlit.vts',
    'draw/shaders/normal.vts',
    'draw/shaders/shadow.vts',
    'draw/shaders/light.vts',
    'draw/shaders/gbuffer.vts',
    'draw/shaders/cover.vts',
    'draw/shaders/downsample.vts',
    'draw/shaders/pattern.vts',
    'draw/shaders/noise.vts',
    'draw/shaders/star.vts',
    'draw/shaders/mosaic.vts',
    'draw/shaders/lattice.vts',
    'draw/shaders/stone.vts',
    'draw/shaders/frond.vts',
    'draw/shaders/sky.vts',
  ),
  output: 'shader_parts.h',
  command: [find_program('draw/embed-shaders'), '@INPUT@'],
  capture: true,
)

renderer_dep = declare_dependency(
  link_with: static_library(
    'renderer',
    'draw/pass.c',
    'draw/renderer.c',
    'draw/shaders.c',
    'draw/textures.c',
    shader_parts,
    dependencies: [scene_dep, vtile_dep],
  ),
  dependencies: [scene_dep, vtile_dep],
)

vtile_cli = executable(
  'vtile',
  'asm.c',
  'disasm.c',
  'files.c',
  'info.c',
  'main.c',
  'png.c',
  'render.c',
  'report.c',
  'stat.c',
  c_args: '-DVTILE_VERSION="@0@"'.format(meson.project_version()),
  dependencies: [json_dep, png_dep, renderer_dep],
  install: true,
)
