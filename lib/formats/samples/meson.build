lib_sources += files('encoding.c', 'media.c', 'names.c', 'packets.c', 'sigmf.c')
lib_resources += ['formats/samples/encoding.cu']
