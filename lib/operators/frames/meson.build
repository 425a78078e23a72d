lib_sources += files('frames.c', 'group.c', 'spectrum.c')
lib_resources += ['operators/frames/frames.cu']
