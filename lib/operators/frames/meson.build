lib_sources += files('channelize.c', 'fourier.c', 'frames.c', 'group.c', 'hold.c', 'overlap.c',
  'spectrum.c')
lib_resources += ['operators/frames/frames.cu']
