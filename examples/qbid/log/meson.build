command_sources += files('command.c', 'legacy.c', 'log.c', 'numbering.c', 'read.c', 'swf.c', 'table.c', 'tasks.c')
