sources += files(
  'arena.c',
  'error.c',
  'isa.c',
  'memory.c',
  'number.c',
  'parallel.c',
  'printable.c',
  'scalar.c',
  'spans.c',
  'vec.c',
)

subdir('platform')
base_sources = sources # for programs that the build runs
