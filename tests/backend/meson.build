# Linked whole, so that its msdag_device_open() takes the place of the library's.
test_backend = static_library('test-backend', 'check-cuda.c', 'shuffle.c', 'switches.c',
  c_args: cuda_found ? cuda_include_args + ['-DHAVE_CUDA'] : [],
  dependencies: msdag_dep, gnu_symbol_visibility: 'hidden', pic: true)
test_backend_dep = declare_dependency(link_whole: test_backend, dependencies: msdag_dep)
