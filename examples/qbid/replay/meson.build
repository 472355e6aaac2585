command_sources += files('command.c', 'present.c', 'runs.c', 'summary.c')
