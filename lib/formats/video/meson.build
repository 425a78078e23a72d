lib_sources += files('chroma.c', 'format.c', 'levels.c', 'pack.c', 'planes.c', 'unpack.c', 'video.c')
lib_resources += ['formats/video/chroma.cu', 'formats/video/levels.cu', 'formats/video/planes.cu']
