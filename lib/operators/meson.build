lib_sources += files('call.c', 'combine.c', 'registry.c', 'value.c')
lib_resources += ['operators/standard.msdag']

foreach folder : ['anywhere', 'image', 'signal', 'user']
  subdir(folder)
endforeach
