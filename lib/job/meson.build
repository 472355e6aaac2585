library_sources += files(
  'derive.c',
  'details.c',
  'job.c',
  'lists.c',
  'match.c',
  'needs.c',
  'offer.c',
  'outcome.c',
  'range.c',
  'resource.c',
  'words.c',
)
