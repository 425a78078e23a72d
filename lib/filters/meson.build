lib_sources += files('convolve.c', 'demosaic.c', 'filters.c', 'fourier.c', 'gaussian.c', 'median.c', 'narrow.c', 'separable.c')
lib_resources += ['filters/convolve.cu', 'filters/demosaic.cu', 'filters/gaussian.cu', 'filters/median.cu',
  'filters/fourier.cu', 'filters/separable.cu']
