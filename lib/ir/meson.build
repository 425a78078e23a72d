lib_sources += files('ir.c', 'snippet.c', 'stage.c')
