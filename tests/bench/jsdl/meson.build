if libxml2.found()
  bench_programs += {'jsdl': files('jsdl.c')}
endif
