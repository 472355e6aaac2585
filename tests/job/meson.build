suites += {'job': ['fields', 'internal_outcome', 'allocation']}
suite_helpers += {'job': files('helpers.c')}
