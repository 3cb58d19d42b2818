sources += files(
  'mesh.c',
  'point_normals.c',
  'surface.c',
  'surface_closed.c',
  'surface_normals.c',
  'thicken.c',
  'tilt.c',
  'weld.c',
)

# Models and their textures.
sources += files(
  'channel.c',
  'deformer.c',
  'file.c',
  'image.c',
  'model.c',
  'reader.c',
  'rig.c',
  'sandbox.c',
  'texture.c',
  'texture_edit.c',
  'texture_queue.c',
)
subdir('gltf')
library_deps += [
  dependency('jansson', version: '>= 2.14'),
  dependency('libjpeg'),
  dependency('libwebp'),
  dependency('spng'),
  cc.find_library('meshoptimizer', has_headers: 'meshoptimizer.h'),
]

# The scene, its file, and staging.
sources += files(
  'camera.c',
  'document.c',
  'examples.c',
  'fields.c',
  'format.c',
  'framing.c',
  'lights.c',
  'load.c',
  'load_objects.c',
  'measure.c',
  'patterns.c',
  'save.c',
  'scene.c',
  'settings.c',
  'shapes.c',
  'stage.c',
  'words.c',
)
subdir('examples')
install_data('../data/scene.schema.json')

# OBJ, PLY and STL.
sources += files(
  'faces.c',
  'faces_finish.c',
  'mtl.c',
  'obj.c',
  'ply.c',
  'ply_header.c',
  'polygon.c',
  'stl.c',
  'text.c',
)
