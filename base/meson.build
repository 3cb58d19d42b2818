sources += files(
  'spans.c',
  'arena.c',
  'error.c',
  'memory.c',
  'parallel.c',
  'processors.c',
  'scalar.c',
  'vec.c',
)
