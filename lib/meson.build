# Each folder adds its C files to lib_sources, and its built-in text files (as paths from here) to
# lib_resources.
lib_sources = []
lib_resources = []
lib_deps = glib_deps
lib_args = []

foreach folder : ['base', 'language', 'ir', 'picture', 'tables', 'operators', 'formats', 'filters', 'passes',
    'schedule', 'codegen', 'runtime', 'device', 'cpu', 'cuda', 'backends', 'models']
  subdir(folder)
endforeach

resource_list = configure_file(input: 'resources.xml.in', output: 'resources.xml',
  configuration: {'FILES': '<file>' + '</file><file>'.join(lib_resources) + '</file>'})
resources = import('gnome').compile_resources('msdag-resources', resource_list,
  source_dir: meson.current_source_dir(), c_name: 'msdag',
  extra_args: ['--manual-register', '--internal'])

libmsdag = static_library('msdag', lib_sources, resources, c_pch: glib_pch,
  c_args: lib_args, dependencies: lib_deps, gnu_symbol_visibility: 'hidden', pic: true)
msdag_dep = declare_dependency(link_with: libmsdag, dependencies: lib_deps,
  include_directories: include_directories('.'))
