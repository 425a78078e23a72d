lib_sources += files('compiler.c', 'device.c', 'fft.c', 'launch.c', 'stream.c')
lib_deps += dependency('kissfft-float')
