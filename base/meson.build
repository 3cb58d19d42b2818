sources += files(
  'error.c',
  'memory.c',
  'parallel.c',
  'processors.c',
  'scalar.c',
  'vec.c',
)
