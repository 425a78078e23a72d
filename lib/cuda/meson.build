lib_sources += files('absent.c')
