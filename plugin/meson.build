gst_version = '>= 1.22'
gst_dep = dependency('gstreamer-1.0', version: gst_version)
gst_deps = [gst_dep]
foreach name : ['base', 'video', 'audio']
  gst_deps += dependency('gstreamer-@0@-1.0'.format(name), version: gst_version)
endforeach

plugin_sources = files('bin.c', 'caps.c', 'deliver.c', 'feed.c', 'input.c', 'knobs.c', 'latency.c',
  'messages.c', 'metas.c', 'negotiate.c', 'offers.c', 'outlet.c', 'pinned.c', 'processor.c',
  'qos.c', 'queues.c', 'recipes.c', 'reports.c', 'room.c', 'route.c', 'seek.c',
  'settings.c', 'setup.c', 'sink.c', 'stamps.c', 'stats.c', 'swap.c')

# gstreamer-cuda's headers include the toolkit's, and through those OpenGL's.
cuda_memory = get_option('cuda-memory').require(cuda_found,
  error_message: 'CUDA memory needs the CUDA back end')
gst_cuda_dep = dependency('gstreamer-cuda-1.0', version: '>= 1.24', required: cuda_memory)
have_cuda_memory = gst_cuda_dep.found() and cc.check_header('gst/cuda/gstcuda.h',
  args: cuda_include_args + ['-DGST_USE_UNSTABLE_API'], dependencies: gst_cuda_dep,
  required: cuda_memory)
plugin_sources += files(have_cuda_memory ? 'gpu.c' : 'gpu-absent.c')

# A distribution's GStreamer does not look under /usr/local, the default prefix.
plugin_dir = get_option('libdir') / 'gstreamer-1.0'
if get_option('prefix') == '/usr/local'
  plugin_dir = gst_dep.get_variable(pkgconfig: 'pluginsdir', default_value: plugin_dir)
endif

plugin = shared_module('gstmsdag', plugin_sources,
  c_args: have_cuda_memory ? cuda_include_args : [],
  dependencies: [msdag_dep, gst_deps, have_cuda_memory ? gst_cuda_dep : []],
  gnu_symbol_visibility: 'hidden',
  install: true,
  install_dir: plugin_dir)
