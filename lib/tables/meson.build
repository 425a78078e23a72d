lib_sources += files('csv.c', 'npy.c', 'table.c')
