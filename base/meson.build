sources += files(
  'error.c',
  'memory.c',
  'parallel.c',
  'scalar.c',
  'vec.c',
)
