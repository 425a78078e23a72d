lib_sources += files('arrays.c', 'choices.c', 'clocks.c', 'cycles.c', 'filters.c', 'fuse.c',
  'history.c', 'isolate.c', 'kernels.c', 'merge.c', 'order.c', 'patch-time.c', 'patch.c', 'place.c',
  'plan.c', 'ready.c', 'registers.c', 'sizes.c', 'strips.c', 'tasks.c', 'tile.c', 'windows.c')
