shared_settings = {
  'MSDAG_CACHE_DIR': meson.current_build_dir() / 'cache',
  'MSDAG_BUILD_DIR': meson.project_build_root(),
}
# The two plugins have one name, and so cannot share a registry.
test_env = environment(shared_settings + {
  'GST_PLUGIN_PATH': meson.current_build_dir() / 'plugin',
  'GST_REGISTRY': meson.current_build_dir() / 'registry.bin',
})
shipped_env = environment(shared_settings + {
  'GST_PLUGIN_PATH': meson.project_build_root() / 'plugin',
  'GST_REGISTRY': meson.current_build_dir() / 'registry.bin.shipped',
})

foreach folder : ['backend', 'plugin', 'unit', 'element', 'reference', 'cli', 'fuzz', 'benchmarks']
  subdir(folder)
endforeach
