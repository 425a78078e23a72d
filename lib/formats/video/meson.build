lib_sources += files('chroma.c', 'format.c', 'levels.c', 'pack.c', 'panes.c', 'planes.c', 'unpack.c',
  'video.c')
lib_resources += ['formats/video/chroma.cu', 'formats/video/levels.cu', 'formats/video/panes.cu',
  'formats/video/planes.cu']
