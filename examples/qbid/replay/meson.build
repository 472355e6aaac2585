command_sources += files(
  'answer.c',
  'command.c',
  'machine.c',
  'page.c',
  'planners.c',
  'runs.c',
  'schedule.c',
  'site.c',
  'steering.c',
  'summary.c',
  'tables.c',
)
