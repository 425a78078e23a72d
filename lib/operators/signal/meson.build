lib_sources += files('bytes.c', 'design.c', 'filters.c', 'fir.c', 'fir-fft.c', 'frames.c', 'iir.c',
  'scan.c', 'shift.c', 'signal.c', 'spectrum.c')
lib_resources += ['operators/signal/fir.cu', 'operators/signal/fir-fft.cu',
  'operators/signal/frames.cu', 'operators/signal/scan.cu', 'operators/signal/shift.cu']
