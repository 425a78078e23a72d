lib_sources += files('batch.c', 'dispatch.c', 'download.c', 'engine.c', 'headers.c', 'jobs.c',
  'compute.c', 'submit.c', 'upload.c')
