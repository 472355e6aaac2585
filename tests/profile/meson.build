suites += {
  'profile': [
    'allocation',
    'limits',
    'models',
    'neural',
    'records',
    'state',
    'tickets',
  ],
}
suite_helpers += {'profile': files('helpers.c')}
