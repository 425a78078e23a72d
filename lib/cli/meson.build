commands = static_library('msdag-commands',
  'command.c', 'doctor.c', 'gantt.c', 'ops.c', 'plan.c', 'plan-dot.c', 'plan-json.c', 'plan-stages.c',
  'plan-text.c', 'print.c', 'print-json.c', 'simulate.c',
  'run/array.c', 'run/console.c', 'run/decoders.c', 'run/elements.c', 'run/kinds.c', 'run/npy.c',
  'run/output.c', 'run/play.c', 'run/png-decoder.c', 'run/png-encoder.c', 'run/recording.c',
  'run/run.c', 'run/source.c', 'run/still.c', 'run/target.c',
  'run/wav.c', 'run/wiring.c', 'run/writer.c',
  c_pch: gstreamer_pch,
  c_args: ['-DMSDAG_BIN_DIR="@0@"'.format(get_option('prefix') / get_option('bindir')),
    '-DMSDAG_PLUGIN_DIR="@0@"'.format(get_option('prefix') / plugin_dir)],
  dependencies: [msdag_dep, gst_deps, dependency('libpng')])
msdag_command = executable('msdag', 'main.c', link_with: commands,
  dependencies: [msdag_dep, gst_deps], install: true)
install_man('msdag.1')
