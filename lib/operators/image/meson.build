lib_sources += files('bilateral.c', 'channels.c', 'compose.c', 'curves.c', 'filters.c', 'geometry.c',
  'image.c', 'lut3d.c', 'measures.c', 'pixelate.c', 'resize.c', 'sample.c', 'separable.c',
  'transform.c', 'window.c')
lib_resources += ['operators/image/bilateral.cu', 'operators/image/compose.cu',
  'operators/image/curves.cu', 'operators/image/lut3d.cu', 'operators/image/pixelate.cu',
  'operators/image/warp.cu']
