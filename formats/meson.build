sources += files(
  'add_model.c',
  'allowed_folders.c',
  'file.c',
  'json.c',
  'mesh_queue.c',
  'model.c',
  'model_formats.c',
  'path.c',
  'reader.c',
  'text.c',
  'texture_queue.c',
  'write.c',
)

subdir('3mf')
subdir('draco')
subdir('environment')
subdir('gltf')
subdir('image')
subdir('obj')
subdir('ply')
subdir('polygons')
subdir('scene_file')
subdir('stl')
