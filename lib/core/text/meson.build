library_sources += files('hosts.c', 'units.c')
