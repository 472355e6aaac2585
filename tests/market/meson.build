suites += {
  'market': [
    'allowances',
    'dlgm',
    'fifo',
    'cda',
    'sharing',
    'cluster',
    'custom',
    'jobs',
    'arrays',
    'packing',
    'saving',
    'properties',
    'allocation',
  ],
}
suite_helpers += {'market': files('harness.c')}
