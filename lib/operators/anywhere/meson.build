lib_sources += files('anywhere.c', 'axes.c', 'channels.c', 'histogram.c', 'history.c', 'lookup.c',
  'pointwise.c', 'reduce.c', 'tensor.c')
lib_sources += files('cumsum.c', 'naming.c', 'rename.c', 'take.c', 'threshold.c', 'tiles.c', 'topk.c')
lib_resources += ['operators/anywhere/history.cu', 'operators/anywhere/pointwise.cu',
  'operators/anywhere/reduce.cu']
lib_resources += ['operators/anywhere/cumsum.cu', 'operators/anywhere/take.cu', 'operators/anywhere/topk.cu']
