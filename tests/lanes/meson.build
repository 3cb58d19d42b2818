lane_builds = {'generic-16': ['-DGN_LANES=16']}
foreach isa, flags : isas
  lane_builds += {isa: flags + ['-DGN_FOR_' + isa.to_upper()]}
endforeach
if host_machine.cpu_family() == 'x86_64' and cc.has_header('simde/x86/avx512.h')
  lane_builds += {
    'avx512-emulated': ['-DGN_FOR_AVX512', '-isystem', meson.current_source_dir() / 'emulated'],
  }
endif

foreach name, flags : lane_builds
  operations = static_library(name, 'lanes.c',
    c_args: flags + cc.get_supported_arguments('-Wno-psabi'),
    include_directories: includes,
    dependencies: cmocka,
    override_options: 'optimization=1',
  )
  program = executable(name, 'main.c', link_with: operations, dependencies: [internal_dep, cmocka])
  test('lanes-' + name, program, args: name, timeout: 120)
endforeach
