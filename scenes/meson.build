sources += files(
  'mesh.c',
  'surface.c',
  'surface_closed.c',
  'surface_normals.c',
  'thicken.c',
  'weld.c',
)
