command_sources += files(
  'adapter.c',
  'clients.c',
  'command.c',
  'history.c',
  'setup.c',
  'status.c',
  'sync.c',
  'warm.c',
)
