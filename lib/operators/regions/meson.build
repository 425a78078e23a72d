lib_sources += files('blobs.c', 'crops.c', 'detect.c', 'given.c', 'labels.c', 'land.c', 'paint.c',
  'regions.c')
lib_resources += ['operators/regions/blobs.cu', 'operators/regions/detect.cu',
  'operators/regions/regions.cu']
