command_sources += files('command.c', 'report.c', 'setup.c', 'shard.c', 'tables.c', 'tally.c')
