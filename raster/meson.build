sources += files(
  'geometry.c',
  'geometry_bounds.c',
  'geometry_split.c',
)
