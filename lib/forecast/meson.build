library_sources += files(
  'forecast.c',
)
