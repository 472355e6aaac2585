suites += {'job': ['fields', 'matching', 'reading', 'sweeps', 'guest', 'internal_outcome', 'allocation']}
suite_helpers += {'job': files('helpers.c')}
