command_sources += files('command.c', 'duplicates.c', 'generate.c', 'log.c', 'read.c', 'source.c', 'swf.c', 'table.c', 'tasks.c')
