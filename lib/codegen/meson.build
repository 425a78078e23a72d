lib_sources += files('access.c', 'body.c', 'function.c', 'generate.c', 'lines.c', 'loops.c',
  'margins.c', 'patch-memory.c', 'patches.c', 'tiles.c')
lib_resources += ['codegen/kernel.cu', 'codegen/lines.cu', 'codegen/patches.cu',
  'codegen/prelude.cu']
