library_sources += files('scores.c', 'scoring.c', 'waits.c')
