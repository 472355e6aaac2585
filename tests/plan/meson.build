suites += {
  'plan': [
    'allocation',
    'calls',
    'dependencies',
    'limits',
    'order',
    'property',
    'rules',
    'satisfaction',
    'state',
  ],
}
suite_helpers += {'plan': files('checker.c', 'helpers.c')}
