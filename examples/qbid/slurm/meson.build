command_sources += files(
  'adapter.c',
  'command.c',
  'export.c',
  'health.c',
  'prometheus.c',
  'queue.c',
  'setup.c',
  'status.c',
  'steer.c',
  'warm.c',
)
