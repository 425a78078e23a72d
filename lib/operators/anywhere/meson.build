lib_sources += files('anywhere.c', 'axes.c', 'channels.c', 'cumsum.c', 'fold.c', 'histogram.c',
  'history.c', 'lookup.c', 'naming.c', 'pointwise.c', 'reduce.c', 'rename.c', 'take.c', 'tensor.c',
  'threshold.c', 'tiles.c', 'topk.c')
lib_resources += ['operators/anywhere/cumsum.cu', 'operators/anywhere/history.cu',
  'operators/anywhere/pointwise.cu', 'operators/anywhere/reduce.cu', 'operators/anywhere/take.cu',
  'operators/anywhere/topk.cu']
