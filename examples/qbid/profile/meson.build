command_sources += files('command.c', 'grid.c', 'page.c', 'run.c', 'setup.c', 'summary.c')
