lib_sources += files('bytes.c', 'design.c', 'fir.c', 'frames.c', 'iir.c', 'scan.c', 'shift.c',
  'signal.c', 'spectrum.c')
lib_resources += ['operators/signal/fir.cu', 'operators/signal/frames.cu',
  'operators/signal/scan.cu', 'operators/signal/shift.cu']
