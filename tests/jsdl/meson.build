if libxml2.found()
  suites += {'jsdl': ['reading', 'writing', 'matching', 'sweeps', 'guest', 'allocation']}
  suite_helpers += {'jsdl': files('helpers.c', '../job/helpers.c')}
else
  suites += {'jsdl': ['unsupported']}
endif
