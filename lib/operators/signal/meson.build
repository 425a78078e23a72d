lib_sources += files('bytes.c', 'design.c', 'filters.c', 'fir.c', 'fir-fft.c', 'glide.c',
  'iir.c', 'packets.c', 'response.c', 'scan.c', 'shift.c', 'signal.c')
lib_resources += ['operators/signal/fir.cu', 'operators/signal/fir-fft.cu',
  'operators/signal/glide.cu', 'operators/signal/scan.cu', 'operators/signal/shift.cu']
