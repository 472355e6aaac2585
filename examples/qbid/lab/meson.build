command_sources += files(
  'auction.c',
  'command.c',
  'experiment.c',
  'genome.c',
  'lineup.c',
  'search.c',
  'show.c',
)
