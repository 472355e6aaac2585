suites += {
  'plan': [
    'allocation',
    'calls',
    'cluster_property',
    'dependencies',
    'limits',
    'order',
    'property',
    'rules',
    'satisfaction',
    'state',
  ],
}
suite_helpers += {'plan': files('checker.c', 'cluster_checker.c', 'helpers.c')}
