lib_sources += files('ahead.c', 'arguments.c', 'check.c', 'cycles.c', 'evaluate.c', 'expressions.c',
  'graph.c', 'inputs.c', 'kernels.c', 'lexer.c', 'library.c', 'limits.c', 'lists.c', 'outputs.c',
  'params.c', 'parser.c', 'program.c', 'reference.c', 'rounds.c', 'statements.c', 'synonyms.c',
  'unpacked.c', 'unused.c')
