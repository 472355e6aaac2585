command_sources += files('command.c', 'input.c', 'legacy_jobs.c', 'log.c', 'numbering.c', 'read.c', 'swf.c', 'table.c', 'tasks.c')
