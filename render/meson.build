sources += files(
  'camera.c',
  'lamps.c',
  'renderer.c',
  'setup.c',
)

kernel_sources += files(
  'canvas_tmpl.c',
  'describe_tmpl.c',
  'environment_tmpl.c',
  'facet_tmpl.c',
  'frame_tmpl.c',
  'light_tmpl.c',
  'normals_tmpl.c',
  'paint_tmpl.c',
  'patches_tmpl.c',
  'record_tmpl.c',
  'sample_tmpl.c',
  'sparse_tmpl.c',
  'surface_tmpl.c',
  'tangents_tmpl.c',
  'visibility_tmpl.c',
)
