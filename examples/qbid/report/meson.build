command_sources += files(
  'axis.c',
  'html.c',
  'draw.c',
  'plot.c',
  'report.c',
  'style.c',
)
