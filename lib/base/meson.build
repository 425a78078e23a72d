lib_sources += files('error.c', 'ratio.c', 'resource.c', 'suggestion.c', 'text.c')
