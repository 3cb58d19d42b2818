sources += files(
  'mesh.c',
  'surface.c',
  'surface_closed.c',
  'surface_normals.c',
  'thicken.c',
  'weld.c',
)

# Models and their textures.
sources += files(
  'channel.c',
  'deformer.c',
  'file.c',
  'image.c',
  'reader.c',
  'sandbox.c',
  'texture.c',
  'texture_edit.c',
  'texture_queue.c',
)
library_deps += [
  dependency('jansson', version: '>= 2.14'),
  dependency('libjpeg'),
  dependency('libwebp'),
  dependency('spng'),
  cc.find_library('meshoptimizer', has_headers: 'meshoptimizer.h'),
]
