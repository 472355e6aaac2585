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
    'valuation',
    'attributes',
    'allocation',
  ],
}
suite_helpers += {'bid': files('helpers.c')}
