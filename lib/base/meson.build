lib_sources += files('binary.c', 'error.c', 'json.c', 'place.c', 'ratio.c', 'resource.c',
  'suggestion.c', 'text.c')
lib_deps += dependency('gstreamer-tag-1.0')
