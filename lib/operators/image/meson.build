lib_sources += files('channels.c', 'filters.c', 'geometry.c', 'image.c', 'resize.c', 'separable.c')
lib_resources += ['operators/image/channels.cu', 'operators/image/filters.cu',
  'operators/image/geometry.cu', 'operators/image/resize.cu', 'operators/image/separable.cu']
