command_sources += files(
  'axis.c',
  'html.c',
  'plot.c',
  'report.c',
)
