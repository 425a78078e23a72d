lib_sources += files('fitting.c', 'model.c', 'onnx.c', 'pool.c', 'provider.c',
  'runner.c', 'server.c', 'session.c', 'tensor.c')
