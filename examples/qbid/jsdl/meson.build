command_sources += files('load.c')
