library_sources += files(
  'candidate.c',
  'choice.c',
  'outcomes.c',
  'save.c',
  'steering.c',
)
