lib_sources += files('batching.c', 'fitting.c', 'model.c', 'onnx.c', 'pool.c', 'provider.c',
  'runner.c', 'server.c', 'session.c', 'spares.c', 'tensor.c')
