project('msdagbin', 'c',
  version: '0.2.0',
  license: 'LGPL-2.1-or-later',
  meson_version: '>= 0.61',
  default_options: ['c_std=c11', 'warning_level=2', 'buildtype=debugoptimized', 'b_pch=false'])

cc = meson.get_compiler('c')
add_project_arguments(
  '-D_GNU_SOURCE',
  '-DMSDAG_VERSION="@0@"'.format(meson.project_version()),
  cc.get_supported_arguments('-Wshadow', '-Wmissing-prototypes', '-Wvla', '-Wno-unused-parameter',
    '-Wno-missing-field-initializers', '-ffp-contract=off'),
  language: 'c')

glib_deps = [
  dependency('gio-2.0', version: '>= 2.72'),
  dependency('gmodule-no-export-2.0'),
  dependency('json-glib-1.0'),
  dependency('threads'),
  cc.find_library('m', required: false),
]

# For quick builds with -Db_pch=true. That is not the default, as clang's tools cannot read them.
glib_pch = meson.project_source_root() / '.ci/pch/with-glib.h'
gstreamer_pch = meson.project_source_root() / '.ci/pch/with-gstreamer.h'

subdir('lib')
subdir('plugin')
subdir('lib/cli')
subdir('pipelines')
if get_option('tests')
  subdir('tests')
endif
