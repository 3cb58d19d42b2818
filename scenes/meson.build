sources += files(
  'anchor.c',
  'camera.c',
  'fields.c',
  'ids.c',
  'lights.c',
  'materials.c',
  'names.c',
  'object.c',
  'scene.c',
  'settings.c',
  'source.c',
  'spelling.c',
)

subdir('animation')
subdir('editing')
subdir('environment')
subdir('examples')
subdir('mesh')
subdir('section')
subdir('shapes')
subdir('staging')
subdir('sun')
subdir('texture')
