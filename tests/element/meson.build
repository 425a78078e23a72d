element_test_deps = [gst_deps, glib_deps]
foreach name : ['check', 'app', 'controller']
  element_test_deps += dependency('gstreamer-@0@-1.0'.format(name))
endforeach
element_test_support = static_library('element-support',
  'support.c', 'buffers.c', 'flow.c', 'source.c', 'usage.c', 'neighbour.c', 'pairs.c', 'boxes.c',
  dependencies: element_test_deps)

element_groups = ['duties', 'field-cases', 'formats', 'interlacing', 'orientation', 'regions',
  'timing', 'breaks', 'pieces', 'packets', 'relinking', 'reports', 'queries', 'control', 'outputs',
  'messages', 'races', 'faults', 'limits', 'soak']
element_groups += ['toggling', 'found', 'given', 'models']
element_groups += ['inputs', 'live-inputs', 'input-races']
element_sources = ['main.c', 'cuda.c']
foreach group : element_groups
  element_sources += group + '.c'
endforeach
test_element = executable('test-element', element_sources, c_pch: gstreamer_pch,
  c_args: '-DHAVE_ANALYTICS=@0@'.format(gst_analytics_dep.found().to_int()),
  link_with: element_test_support, dependencies: element_test_deps)

foreach group : element_groups + ['cuda']
  program = test_element
  arguments = [group]
  if group == 'limits'
    # glibc counts freed memory in its threads' caches as in use, which would look like a leak.
    # The setting is part of the command, since tests/on-gpu takes only that.
    program = find_program('env')
    arguments = ['GLIBC_TUNABLES=glibc.malloc.tcache_count=0', test_element.full_path(), group]
  endif
  test(group, program, args: arguments, env: test_env, depends: [test_plugin, test_element],
    suite: 'element', timeout: 600)
endforeach
