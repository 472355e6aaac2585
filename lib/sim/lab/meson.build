library_sources += files('auction.c', 'design.c', 'genome.c', 'lab.c', 'search.c')
