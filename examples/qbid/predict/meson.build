command_sources += files('answer.c', 'command.c')
