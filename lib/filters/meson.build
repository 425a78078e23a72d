lib_sources += files('blocks.c', 'convolve.c', 'demosaic.c', 'filters.c', 'fourier.c', 'gaussian.c',
  'median.c', 'narrow.c', 'separable.c')
lib_resources += ['filters/blocks.cu', 'filters/convolve.cu', 'filters/demosaic.cu',
  'filters/fourier.cu', 'filters/gaussian.cu', 'filters/median.cu', 'filters/separable.cu']
