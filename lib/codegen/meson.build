lib_resources += ['codegen/prelude.cu']
