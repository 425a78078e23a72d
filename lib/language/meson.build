lib_sources += files('check.c', 'evaluate.c', 'expressions.c', 'graph.c', 'kernels.c', 'lexer.c',
  'library.c', 'limits.c', 'lists.c', 'outputs.c', 'params.c', 'parser.c', 'program.c',
  'reference.c', 'statements.c', 'unused.c')
