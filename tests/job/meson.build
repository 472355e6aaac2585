suites += {'job': ['fields', 'matching', 'reading', 'sweeps', 'guest', 'allocation']}
suite_helpers += {'job': files('helpers.c')}
