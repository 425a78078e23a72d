lib_sources += files('anywhere.c', 'channels.c', 'pointwise.c', 'tensor.c')
lib_resources += ['operators/anywhere/pointwise.cu']
