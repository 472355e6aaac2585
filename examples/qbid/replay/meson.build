command_sources += files(
  'audience.c',
  'command.c',
  'contest.c',
  'present.c',
  'simulation.c',
  'summary.c',
  'tally.c',
  'workload.c',
)
