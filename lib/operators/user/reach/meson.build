lib_sources += files('expressions.c', 'offsets.c', 'range.c', 'reach.c', 'statements.c', 'tokens.c')
