generator = executable('gnomon-manual', 'completions.c', 'main.c', 'man.c',
  dependencies: app_common_dep,
  link_with: app_commands,
)

datadir = get_option('datadir')
manuals = {
  'man': ['gnomon.1', get_option('mandir') / 'man1'],
  'bash': ['gnomon', datadir / 'bash-completion' / 'completions'],
  'zsh': ['_gnomon', datadir / 'zsh' / 'site-functions'],
  'fish': ['gnomon.fish', datadir / 'fish' / 'vendor_completions.d'],
}
foreach kind, file : manuals
  commands += custom_target(kind, output: file[0], command: [generator, kind], capture: true,
                            install: true, install_dir: file[1])
endforeach
