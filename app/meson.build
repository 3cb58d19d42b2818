# Labels are set in DejaVu Sans, which is embedded so that the programs need no font at run time.
fs = import('fs')
font = ''
foreach folder : ['truetype/dejavu', 'dejavu-sans-fonts', 'dejavu', 'truetype', 'TTF']
  candidate = '/usr/share/fonts' / folder / 'DejaVuSans.ttf'
  font = fs.exists(candidate) ? candidate : font
endforeach
if font == ''
  error('DejaVuSans.ttf was not found below /usr/share/fonts (Debian: fonts-dejavu-core)')
endif

app_deps = [
  declare_dependency(link_with: internal, include_directories: public_includes,
                     dependencies: library_deps),
  dependency('stb', include_type: 'system').partial_dependency(compile_args: true),
  dependency('libdeflate'),
  dependency('spng'),
  dependency('libturbojpeg'),
  dependency('jansson'),
  dependency('threads'),
  cc.find_library('tinyexr'),
]

# What the commands and the viewer share.
app_common = static_library('gnomon-app',
  files(
    'aov.c',
    'canvas.c',
    'convert.c',
    'exr_read.c',
    'exr_write.c',
    'eye.c',
    'file.c',
    'groups.c',
    'help.c',
    'image.c',
    'input.c',
    'interrupt.c',
    'jpeg.c',
    'npy.c',
    'options.c',
    'path.c',
    'png.c',
    'report.c',
    'sandbox.c',
    'text.c',
    'view.c',
  ),
  c_args: '-DAPP_FONT_PATH="@0@"'.format(font),
  dependencies: app_deps,
)
app_common_dep = declare_dependency(
  link_with: app_common,
  include_directories: include_directories('..'),
  dependencies: app_deps,
)

command_sources = files(
  'batch.c',
  'commands.c',
  'compare.c',
  'diff.c',
  'difference.c',
  'examples.c',
  'explain.c',
  'guard.c',
  'metadata.c',
  'outbox.c',
  'pattern.c',
  'plan.c',
  'render.c',
  'sequence.c',
  'sheet.c',
  'shot.c',
  'study.c',
  'window.c',
)
app_commands = static_library('gnomon-commands', command_sources, bench_sources,
  dependencies: [app_common_dep, suite_dep],
)

# See configure_openmp in main.c.
static_openmp = []
if cc.get_id() == 'gcc'
  static_openmp = cc.find_library('gomp', static: true, required: false)
endif

commands += executable('gnomon', 'main.c',
  dependencies: [app_common_dep, static_openmp],
  link_with: app_commands,
  install: true,
)

# The manual page and the completions are printed by a program, which a cross build cannot run.
if meson.can_run_host_binaries()
  subdir('manual')
endif

subdir('view')
if sdl.found()
  commands += executable('gnomon-view', 'view/main.c', dependencies: viewer_dep, install: true)
endif
