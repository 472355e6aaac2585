command_sources += files('command.c', 'input.c', 'log.c', 'numbering.c', 'read.c', 'swf.c', 'table.c')
