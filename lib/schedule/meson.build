lib_sources += files('branches.c', 'dag.c', 'heap.c', 'heft.c', 'read.c', 'read-json.c',
  'read-stg.c', 'schedule.c', 'tasks.c', 'verify.c', 'waits.c')
