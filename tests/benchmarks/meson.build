benchmark_program = executable('msdag-benchmark',
  'bench.c', 'bus.c', 'check.c', 'driver.c', 'jobs.c', 'main.c', 'measure.c',
  'model-alone.c', 'models.c', 'npp-calls.c', 'pictures.c',
  'npp.c', 'planning.c', 'report.c', 'resident.c', 'schedulers.c', 'signal-formulas.c', 'source.c',
  'stream.c', 'targets.c', 'turns.c', 'video-formulas.c', 'window-formulas.c', 'worker.c',
  c_pch: gstreamer_pch,
  dependencies: [dependency('gstreamer-video-1.0'), dependency('gio-unix-2.0'), msdag_dep])

benchmark('all', benchmark_program, args: ['--source', meson.project_source_root()],
  env: shipped_env, timeout: 1800)

subdir('paper')
