library_sources += files('sample.c')
