suites += {
  'plan': [
    'allocation',
    'calls',
    'dependencies',
    'internal_lineup',
    'limits',
    'order',
    'property',
    'rules',
    'satisfaction',
    'state',
  ],
}
suite_helpers += {'plan': files('checker.c', 'helpers.c')}
