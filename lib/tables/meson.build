lib_sources += files('csv.c', 'cube.c', 'cube-curves.c', 'gnuradio.c', 'lines.c', 'npy.c', 'number.c', 'pandas.c',
  'printed.c', 'separator.c', 'table.c', 'wav.c')
lib_deps += dependency('sndfile')
