library_sources += files('run.c', 'site.c', 'users.c', 'waits.c')
