command_sources += files('command.c', 'run.c', 'show.c', 'winner.c')
