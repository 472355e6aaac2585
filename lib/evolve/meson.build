library_sources += files('evolve.c', 'network.c')
