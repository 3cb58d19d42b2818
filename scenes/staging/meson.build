sources += files(
  'facing.c',
  'framing.c',
  'ground.c',
  'lighting.c',
  'motion_bounds.c',
  'relit_scene.c',
  'subject.c',
  'support.c',
)
