element_test_deps = [gst_deps, glib_deps]
foreach name : ['check', 'app', 'controller']
  element_test_deps += dependency('gstreamer-@0@-1.0'.format(name))
endforeach
element_test_support = static_library('element-support',
  'support.c', 'buffers.c', 'flow.c', 'source.c', 'usage.c', 'neighbour.c',
  dependencies: element_test_deps)

element_groups = ['duties', 'field-cases', 'formats', 'timing', 'control', 'outputs', 'messages',
  'races', 'faults', 'limits', 'soak']
element_sources = ['main.c', 'cuda.c']
foreach group : element_groups
  element_sources += group + '.c'
endforeach
test_element = executable('test-element', element_sources,
  link_with: element_test_support, dependencies: element_test_deps)

foreach group : element_groups + ['cuda']
  test(group, test_element, args: group, env: test_env, depends: plugin, suite: 'element',
    timeout: 600)
endforeach
