lib_sources += files('ports.c', 'spec.c')

foreach folder : ['video', 'samples', 'tensor']
  subdir(folder)
endforeach
