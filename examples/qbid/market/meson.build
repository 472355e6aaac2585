command_sources += files(
  'answer.c',
  'command.c',
  'describe.c',
  'remarks.c',
  'report.c',
  'setup.c',
  'shard.c',
  'tables.c',
  'tally.c',
)
