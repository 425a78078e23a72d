lib_sources += files('report.c', 'tensor.c')
lib_resources += ['formats/tensor/tensor.cu']
