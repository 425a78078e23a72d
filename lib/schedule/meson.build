lib_sources += files('branches.c', 'dag.c', 'heap.c', 'heft.c', 'json.c', 'read.c', 'read-json.c',
  'read-stg.c', 'schedule.c', 'tasks.c', 'verify.c', 'waits.c')
