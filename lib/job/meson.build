library_sources += files(
  'job.c',
  'offer.c',
  'outcome.c',
)
