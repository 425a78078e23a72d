lib_sources += files('compiler.c', 'device.c', 'fft.c', 'float-mode.c', 'launch.c', 'process.c',
  'stream.c')
lib_deps += dependency('kissfft-float')
