cmocka = dependency('cmocka')

# tests/NAME.c is one cmocka program.
unit_tests = [
  'parallel',
]

foreach name : unit_tests
  test(name, executable(name.underscorify(), name + '.c', dependencies: [internal_dep, cmocka]))
endforeach
