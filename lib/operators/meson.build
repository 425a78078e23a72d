lib_sources += files('call.c', 'combine.c', 'registry.c', 'value.c', 'weights.c')
lib_resources += ['operators/standard.msdag']

foreach folder : ['anywhere', 'feedback', 'frames', 'image', 'models', 'regions', 'signal',
    'user', 'user/reach']
  subdir(folder)
endforeach
