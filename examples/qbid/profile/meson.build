command_sources += files('command.c', 'grid.c', 'page.c', 'setup.c', 'summary.c', 'waits.c')
