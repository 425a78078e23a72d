lib_sources += files('affine.c', 'alpha.c', 'bayer.c', 'colour.c', 'concat.c', 'describe.c',
  'fields.c', 'landing.c', 'parts.c', 'primaries.c', 'resize.c', 'view.c')
lib_resources += ['picture/alpha.cu', 'picture/colour.cu', 'picture/fields.cu',
  'picture/resize.cu']
