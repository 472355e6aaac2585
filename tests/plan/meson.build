suites += {
  'plan': [
    'allocation',
    'calls',
    'cluster',
    'cluster_property',
    'dependencies',
    'life',
    'limits',
    'nodes',
    'order',
    'property',
    'rules',
    'satisfaction',
    'search',
    'shares',
    'site',
    'state',
  ],
}
suite_helpers += {'plan': files('checker.c', 'cluster_checker.c', 'helpers.c')}
