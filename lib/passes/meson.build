lib_sources += files('choices.c', 'clocks.c', 'fuse.c', 'isolate.c', 'kernels.c', 'merge.c',
  'order.c', 'place.c', 'plan.c', 'ready.c', 'sizes.c', 'tasks.c')
