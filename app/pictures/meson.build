common_sources += files(
  'aov.c',
  'canvas.c',
  'grey_scale.c',
  'image.c',
  'light_maps.c',
  'projection.c',
  'text.c',
  'visualize.c',
)
command_sources += files('sheet.c')
