sources += files(
  'accessor.c',
  'animation.c',
  'buffer.c',
  'gltf.c',
  'item.c',
  'material.c',
  'mesh.c',
  'node.c',
  'scene.c',
  'skin.c',
)
