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
  declare_dependency(link_with: internal, include_directories: includes,
                     dependencies: library_deps),
  platform_dep,
  dependency('stb', include_type: 'system').partial_dependency(compile_args: true),
  dependency('jansson'),
  dependency('libdeflate'),
  dependency('threads'),
]

# Each folder adds to these lists: what the commands share with the viewer, and the commands.
common_sources = files('file.c', 'interrupt.c', 'path.c', 'report.c', 'text_buffer.c')
command_sources = []
subdir('batch')
subdir('commands')
subdir('input')
subdir('options')
subdir('pictures')
subdir('sun')

app_common = static_library('gnomon-app', common_sources,
  c_args: '-DAPP_FONT_PATH="@0@"'.format(font),
  dependencies: app_deps,
)
app_common_dep = declare_dependency(
  link_with: app_common,
  dependencies: app_deps,
)
if get_option('wheel')
  subdir_done()
endif

app_commands = static_library('gnomon-commands', command_sources, bench_sources,
  dependencies: [app_common_dep, suite_dep],
)

commands += executable('gnomon', 'main.c',
  dependencies: app_common_dep,
  link_with: app_commands,
  install: true,
)

# The manual page and the completions are printed by a program, which a cross build cannot run.
if meson.can_run_host_binaries()
  subdir('manual')
endif

subdir('converter')
subdir('view')
subdir('desktop')
if sdl.found()
  commands += executable('gnomon-view', 'view/main.c', dependencies: viewer_dep, install: true)
endif
