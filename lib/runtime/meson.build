lib_sources += files('batch.c', 'bundles.c', 'compute.c', 'dispatch.c', 'download.c', 'engine.c',
  'further.c', 'headers.c', 'jobs.c', 'submit.c', 'upload.c')
