lib_sources += files('list.c', 'open.c')
