lib_sources += files('branches.c', 'dag.c', 'heap.c', 'heft.c', 'schedule.c', 'tasks.c', 'verify.c',
  'waits.c')
