lib_sources += files('colour.c', 'format.c', 'pack.c', 'unpack.c', 'video.c')
lib_resources += ['formats/video/pixels.cu']
