lib_sources += files('bytes.c', 'signal.c')
