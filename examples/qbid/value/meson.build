command_sources += files(
  'ahp.c',
  'command.c',
  'conjoint.c',
  'names.c',
  'number.c',
  'offers.c',
  'sheet.c',
)
