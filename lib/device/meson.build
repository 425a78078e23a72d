lib_sources += files('blocks.c', 'cache.c', 'cache-disk.c', 'device.c', 'host.c', 'launch.c',
  'nvtx.c', 'scratch.c', 'staging.c', 'stream.c', 'timeline.c', 'timeline-svg.c', 'trace.c',
  'workers.c')
lib_deps += cc.find_library('dl', required: false)
