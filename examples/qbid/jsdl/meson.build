command_sources += files('describe.c', 'jsdl.c', 'load.c', 'match.c', 'new.c', 'show.c')
