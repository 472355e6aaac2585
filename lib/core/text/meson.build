library_sources += files('hosts.c', 'names.c', 'units.c')
