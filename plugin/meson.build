gst_version = '>= 1.22'
gst_dep = dependency('gstreamer-1.0', version: gst_version)
gst_deps = [gst_dep]
foreach name : ['base', 'video', 'audio']
  gst_deps += dependency('gstreamer-@0@-1.0'.format(name), version: gst_version)
endforeach

# A folder includes only from those that are listed before it.
plugin_sources = []
plugin_sources += files('common/messages.c', 'common/settings.c')
plugin_sources += files('media/caps.c', 'media/channels.c', 'media/colorimetry.c', 'media/demand.c',
  'media/fields.c', 'media/format.c', 'media/format-loss.c', 'media/found.c', 'media/geometry.c',
  'media/given.c', 'media/interleave.c', 'media/layout.c', 'media/metas.c', 'media/negotiate.c',
  'media/negotiate-video.c', 'media/orientation.c', 'media/regions.c', 'media/sizes.c',
  'media/stamp.c')
plugin_sources += files('memory/backend.c', 'memory/pinned.c')
plugin_sources += files('program/compile.c', 'program/compiled.c', 'program/graph-properties.c',
  'program/map.c', 'program/params.c', 'program/parsed.c', 'program/running.c',
  'program/signature.c')
plugin_sources += files('output/backpressure.c', 'output/buffers.c', 'output/convert.c',
  'output/deliver.c', 'output/dequeue.c', 'output/enqueue.c', 'output/gaps.c', 'output/histogram.c',
  'output/history.c', 'output/latency.c', 'output/link.c', 'output/queue.c', 'output/queues.c',
  'output/reports.c', 'output/resample.c', 'output/retime.c', 'output/route.c', 'output/side.c',
  'output/src-pad.c')
plugin_sources += files('input/allocation.c', 'input/breaks.c', 'input/chain.c', 'input/feed.c',
  'input/jobs.c', 'input/offers.c', 'input/packets.c', 'input/pieces.c', 'input/qos.c',
  'input/refusal.c', 'input/seek.c', 'input/sink-pad.c', 'input/span.c', 'input/submit.c',
  'input/timing.c', 'input/upstream.c')
plugin_sources += files('input/further/aligner.c', 'input/further/fill.c', 'input/further/frames.c',
  'input/further/latency.c', 'input/further/offers.c', 'input/further/pad.c',
  'input/further/queue.c', 'input/further/samples.c', 'input/further/seek.c',
  'input/further/stand-in.c', 'input/further/waiting.c')
plugin_sources += files('input/replace/renegotiate.c', 'input/replace/replacer.c',
  'input/replace/state.c', 'input/replace/takeover.c')
plugin_sources += files('element/callbacks.c', 'element/class.c', 'element/output-caps.c',
  'element/ports.c', 'element/properties.c', 'element/stats.c')

# gstreamer-cuda's headers include the toolkit's, and through those OpenGL's.
cuda_memory = get_option('cuda-memory').require(cuda_found,
  error_message: 'CUDA memory needs the CUDA back end')
gst_cuda_dep = dependency('gstreamer-cuda-1.0', version: '>= 1.24', required: cuda_memory)
have_cuda_memory = gst_cuda_dep.found() and cc.check_header('gst/cuda/gstcuda.h',
  args: cuda_include_args + ['-DGST_USE_UNSTABLE_API'], dependencies: gst_cuda_dep,
  required: cuda_memory)
plugin_sources += files(have_cuda_memory ? 'memory/gpu.c' : 'memory/gpu-absent.c')

gst_analytics_dep = dependency('gstreamer-analytics-1.0', version: '>= 1.24', required: false)
plugin_sources += files(gst_analytics_dep.found() ? 'media/analytics.c' : 'media/analytics-absent.c')
gst_deps += gst_analytics_dep

# A distribution's GStreamer does not look under /usr/local, the default prefix.
plugin_dir = get_option('libdir') / 'gstreamer-1.0'
if get_option('prefix') == '/usr/local'
  plugin_dir = gst_dep.get_variable(pkgconfig: 'pluginsdir', default_value: plugin_dir)
endif

element = static_library('msdag-element', plugin_sources, c_pch: gstreamer_pch,
  c_args: have_cuda_memory ? cuda_include_args : [],
  dependencies: [msdag_dep, gst_deps, have_cuda_memory ? gst_cuda_dep : []],
  gnu_symbol_visibility: 'hidden',
  pic: true)
element_dep = declare_dependency(link_with: element, dependencies: [msdag_dep, gst_deps],
  include_directories: include_directories('.'))

plugin = shared_module('gstmsdag',
  link_whole: element,
  install: true,
  install_dir: plugin_dir)
