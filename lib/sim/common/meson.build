library_sources += files('groups.c', 'sample.c')
