project('gnomon', 'c',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>= 0.61',
  default_options: ['c_std=c11', 'buildtype=release', 'warning_level=2'],
)

cc = meson.get_compiler('c')

# Contraction into FMA would make pixels depend on the processor.
add_project_arguments('-ffp-contract=off', '-fno-math-errno', '-D_GNU_SOURCE',
                      '-DGN_VERSION="@0@"'.format(meson.project_version()), language: 'c')

public_includes = include_directories('include')
includes = [public_includes, include_directories('.')]

# Each folder adds to these. Kernels are compiled once per instruction set.
sources = []
kernel_sources = []
library_deps = [dependency('openmp'), cc.find_library('m', required: false)]

subdir('base')
subdir('raster')
subdir('shadow')
subdir('scenes')
subdir('render')

library = both_libraries('gnomon', sources,
  include_directories: includes,
  dependencies: library_deps,
  gnu_symbol_visibility: 'hidden',
)

# The commands and the tests link statically.
internal_dep = declare_dependency(
  link_with: library.get_static_lib(),
  include_directories: includes,
  dependencies: library_deps,
)

subdir('bench')
subdir('app')
subdir('tests')
