library_sources += files('scoring.c')
