suites += {
  'bid': [
    'qtable',
    'handle',
    'terms',
    'traders',
    'q',
    'adaptive',
    'internal_bandit',
    'saving',
    'tickets',
    'custom',
    'pacing',
    'allocation',
  ],
}
suite_helpers += {'bid': files('helpers.c')}
