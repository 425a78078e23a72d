lib_sources += files('batch.c', 'dispatch.c', 'download.c', 'engine.c', 'headers.c', 'jobs.c',
  'program.c', 'submit.c', 'upload.c')
