test_env = environment()
test_env.set('GST_PLUGIN_PATH', meson.project_build_root() / 'plugin')
test_env.set('GST_REGISTRY', meson.current_build_dir() / 'registry.bin')
test_env.set('MSDAG_CACHE_DIR', meson.current_build_dir() / 'cache')
test_env.set('MSDAG_BUILD_DIR', meson.project_build_root())

foreach folder : ['unit', 'element', 'reference', 'cli', 'fuzz', 'benchmarks']
  subdir(folder)
endforeach
