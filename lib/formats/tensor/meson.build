lib_sources += files('frames.c', 'report.c', 'tensor.c')
lib_resources += ['formats/tensor/tensor.cu']
