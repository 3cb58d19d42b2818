# File managers need only `gnomon` for thumbnails.
entries = {
  'BINDIR': get_option('prefix') / get_option('bindir'),
  'MIME_TYPES': 'model/gltf+json;model/gltf-binary;model/obj;model/stl;model/x-ply;',
}
datadir = get_option('datadir')
configure_file(input: 'gnomon.thumbnailer.in', output: '@BASENAME@', configuration: entries,
  install_dir: datadir / 'thumbnailers',
)
install_data('gnomon-mime.xml', install_dir: datadir / 'mime/packages', rename: 'gnomon.xml')

sdl = dependency('sdl2', version: '>= 2.0.18', include_type: 'system', required: get_option('viewer'))
if not sdl.found()
  subdir_done()
endif
x11 = dependency('x11', include_type: 'system') # SDL's own headers need it too

configure_file(input: 'gnomon.desktop.in', output: '@BASENAME@', configuration: entries,
  install_dir: datadir / 'applications',
)
install_data('gnomon.svg', install_dir: datadir / 'icons/hicolor/scalable/apps')

viewer_dep = declare_dependency(
  link_with: [
    static_library('gnomon-viewer',
      files(
        'actions.c',
        'benchmark.c',
        'camera.c',
        'controls.c',
        'frame.c',
        'inset.c',
        'keyboard.c',
        'layout.c',
        'lights.c',
        'loader.c',
        'mouse.c',
        'overlay.c',
        'overlay_guides.c',
        'overlay_panel.c',
        'overlay_tables.c',
        'pace.c',
        'paint.c',
        'save.c',
        'state.c',
        'viewer.c',
        'watch.c',
        'window.c',
        'worker.c',
      ),
      dependencies: [app_common_dep, sdl, x11],
    ),
    app_commands,
  ],
  dependencies: [app_common_dep, sdl],
)
