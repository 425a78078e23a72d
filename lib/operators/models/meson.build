lib_sources += files('elements.c', 'infer.c', 'input.c', 'result.c')
lib_resources += ['operators/models/infer.cu']
