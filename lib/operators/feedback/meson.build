lib_sources += files('feedback.c')
lib_resources += ['operators/feedback/feedback.cu']
