command_sources += files('command.c', 'present.c', 'result.c')
