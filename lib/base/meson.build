lib_sources += files('error.c', 'ratio.c', 'resource.c', 'text.c')
