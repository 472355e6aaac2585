suites += {
  'profile': [
    'allocation',
    'limits',
    'models',
    'records',
    'state',
    'tickets',
  ],
}
suite_helpers += {'profile': files('helpers.c')}
