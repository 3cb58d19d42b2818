sources += files(
  'geometry.c',
  'geometry_bounds.c',
  'geometry_split.c',
  'tile.c',
  'view.c',
)

kernel_sources += files(
  'bin_tmpl.c',
  'block_tmpl.c',
  'clip_tmpl.c',
  'draw_tmpl.c',
  'hits_tmpl.c',
  'large_tmpl.c',
  'piece_tmpl.c',
  'probe_tmpl.c',
  'small_tmpl.c',
  'stencil_tmpl.c',
  'tiny_tmpl.c',
)
