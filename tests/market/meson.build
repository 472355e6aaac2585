suites += {'market': ['allowances', 'dlgm', 'fifo', 'cda', 'sharing', 'jobs', 'properties', 'allocation']}
suite_helpers += {'market': files('harness.c')}
