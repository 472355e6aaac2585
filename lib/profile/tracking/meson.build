library_sources += files('tracker.c')
