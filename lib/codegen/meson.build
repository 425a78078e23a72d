lib_sources += files('access.c', 'generate.c', 'margins.c', 'rewrite.c')
lib_resources += ['codegen/kernel.cu', 'codegen/prelude.cu']
