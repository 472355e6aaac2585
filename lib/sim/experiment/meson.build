library_sources += files(
  'agents.c',
  'arrivals.c',
  'buyers.c',
  'experiment.c',
  'records.c',
  'scores.c',
  'sellers.c',
  'step.c',
)
