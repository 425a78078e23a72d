executable('embed', 'embed.c', dependencies: dependency('gstreamer-app-1.0'))

install_subdir(meson.current_source_dir(), install_dir: get_option('datadir') / 'msdagbin',
  exclude_files: 'meson.build', exclude_directories: '__pycache__')
