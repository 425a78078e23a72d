lib_sources += files('code.c', 'cycles.c', 'ir.c', 'precision.c', 'rewrite.c', 'shape.c',
  'snippet.c', 'stage.c')
lib_resources += ['ir/butterflies.cu']
