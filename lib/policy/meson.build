library_sources += files(
  'decide.c',
  'lexer.c',
  'machine.c',
  'names.c',
  'parse_expression.c',
  'parse_rule.c',
  'parser.c',
  'pattern.c',
  'policy.c',
)
