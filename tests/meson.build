# Where the tests find their sample files.
cmocka = declare_dependency(dependencies: cmocka,
  compile_args: '-DTESTS_FOLDER="@0@"'.format(meson.current_source_dir()),
)

# tests/NAME.c is one cmocka program.
unit_tests = [
  'mesh',
  'options',
  'parallel',
  'save',
  'scalar',
  'scene',
  'scene_file',
  'schema',
  'shapes',
  'staging',
  'texture',
  'animation',
  'gltf',
  'sandbox',
]

# tests/NAME.py is one unittest file, which finds the program in $GNOMON.
command_tests = [
  'conversion',
  'diff',
  'recipes',
  'render_batches',
  'render_outputs',
  'render_refusals',
  'bench',
  'references',
]

# A sanitizer's runtime fits neither into Python nor under a cap on address space.
if get_option('b_sanitize') == 'none'
  command_tests += 'limits'
  if not get_option('b_coverage') # whose runtime exports and prints
    command_tests += 'library'
  endif
endif

foreach name : unit_tests
  test(name, executable(name.underscorify(), name + '.c', dependencies: [internal_dep, cmocka]),
    timeout: 120,
  )
endforeach

# The system's Python is the one that sees the system's NumPy.
python = find_program('/usr/bin/python3', 'python3')
test_env = {
  'GNOMON': meson.project_build_root() / 'app' / 'gnomon',
  'PYTHONDONTWRITEBYTECODE': '1',
}
foreach name : command_tests
  test(name, python, args: files(name + '.py'), env: test_env, depends: [commands, shared, static],
    timeout: 120,
  )
endforeach

seeds_arg = '-DGN_SEEDS="@0@"'.format(meson.current_source_dir() / 'fuzz' / 'seeds')
test('readers', executable('readers', 'readers.c', c_args: seeds_arg, dependencies: [internal_dep, cmocka]),
  timeout: 120,
)

test('timing', executable('timing', 'timing.c', dependencies: [suite_dep, cmocka]))

# These draw every output of whole frames, and are started first because they take longest.
stage = static_library('stage', 'stage.c', dependencies: [internal_dep, cmocka])
stage_tests = {
  'allocations': ['-Wl,--wrap=posix_memalign,--wrap=realloc,--wrap=free'],
  'degenerate': [],
  'same-bits': [],
}
programs = {}
foreach name, flags : stage_tests
  program = executable(name.underscorify(), name + '.c',
    dependencies: [internal_dep, cmocka],
    link_with: stage,
    link_args: flags,
  )
  programs += {name: program}
  test(name, program, timeout: 300, priority: 1)
endforeach

alias_target('references',
  run_target('reference-hashes', command: [programs['same-bits'], '--update']),
  run_target('reference-pictures',
    command: [python, files('references.py'), '--update'],
    depends: commands,
    env: test_env,
  ),
)

subdir('fuzz')
subdir('lanes')
subdir('renderer')

if sdl.found()
  view_env = environment(test_env)
  view_env.append('LSAN_OPTIONS', 'print_suppressions=0',
    'suppressions=' + meson.current_source_dir() / 'view_leaks.txt', separator: ':',
  )
  foreach name : ['view_camera', 'view_input', 'view_loop']
    test(name, executable(name, name + '.c', dependencies: [viewer_dep, cmocka]), env: view_env,
      timeout: 120,
    )
  endforeach
  xvfb = find_program('Xvfb', required: false)
  if xvfb.found() and find_program('xdotool', required: false).found()
    test('view_window', python, args: files('view_window.py'), env: view_env, depends: commands,
      timeout: 300,
    )
  endif
endif
