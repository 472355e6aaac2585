library_sources += files(
  'agents.c',
  'arrivals.c',
  'buyers.c',
  'cluster.c',
  'experiment.c',
  'records.c',
  'scores.c',
  'sellers.c',
  'settings.c',
  'step.c',
)
