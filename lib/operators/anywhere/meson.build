lib_sources += files('anywhere.c', 'axes.c', 'channels.c', 'histogram.c', 'history.c', 'lookup.c',
  'pointwise.c', 'reduce.c', 'tensor.c')
lib_resources += ['operators/anywhere/history.cu', 'operators/anywhere/pointwise.cu',
  'operators/anywhere/reduce.cu']
