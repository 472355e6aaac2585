library_sources += files(
  'evolved.c',
  'flight.c',
  'last2.c',
  'ledger.c',
  'models.c',
  'persist.c',
  'point.c',
  'profiler.c',
  'query.c',
  'records.c',
  'report.c',
  'request.c',
  'roster.c',
  'tally.c',
  'tickets.c',
)
subdir('neural')
