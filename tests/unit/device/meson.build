mock_driver = []
if cuda_found
  mock_driver = shared_module('mock-driver', 'mock-driver.c', name_prefix: '',
    c_args: cuda_include_args, link_args: '-Wl,-soname,libcuda.so.1', dependencies: glib_deps)
endif

test('device',
  executable('test-device', 'blocks.c', 'cache.c', 'common.c', 'driver.c', 'faults.c', 'fft.c',
    'float-mode.c', 'streams.c', 'trace.c', 'workers.c',
    import('gnome').compile_resources('kernels', 'kernels.xml'), dependencies: test_backend_dep),
  depends: mock_driver, env: test_env, suite: 'unit', protocol: 'tap', timeout: 300)
