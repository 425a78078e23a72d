lib_sources += files('cuda.c', 'launch.c', 'portable.c')
lib_resources += ['operators/user/halves.cu', 'operators/user/headers.cu',
  'operators/user/portable.cu', 'operators/user/signature.cu']
