map_sources = files('map.c', 'panorama.c', 'planes.c', 'suns.c')
map_kernels = files('panorama_tmpl.c', 'prefilter_tmpl.c')
sources += map_sources + files('built_in.c', 'environment.c')
kernel_sources += map_kernels

native_cc = meson.get_compiler('c', native: true)
prepare_studio = executable('prepare-studio', 'studio.c', map_sources, map_kernels, base_sources,
  include_directories: includes,
  c_args: ['-ffp-contract=off', '-D_GNU_SOURCE', '-DGN_ISA=generic'],
  dependencies: [dependency('threads', native: true), native_cc.find_library('m', required: false)],
  native: true,
)
sources += custom_target('studio', output: 'studio_map.c', command: prepare_studio, capture: true)
