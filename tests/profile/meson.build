suites += {
  'profile': [
    'allocation',
    'bound',
    'limits',
    'memory',
    'models',
    'neural',
    'records',
    'refresh',
    'state',
    'tickets',
  ],
}
suite_helpers += {'profile': files('helpers.c')}
