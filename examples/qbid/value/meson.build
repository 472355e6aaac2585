command_sources += files('ahp.c', 'answers.c', 'command.c', 'conjoint.c', 'offers.c')
