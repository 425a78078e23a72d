lib_sources += files('encoding.c', 'media.c', 'names.c')
lib_resources += ['formats/samples/encoding.cu']
