lib_sources += files('channels.c', 'filters.c', 'geometry.c', 'image.c', 'resize.c', 'separable.c',
  'warp.c', 'window.c')
lib_sources += files('pixelate.c')
lib_resources += ['operators/image/warp.cu']
lib_resources += ['operators/image/pixelate.cu']
