suites += {'steering': ['allocation', 'bound', 'choice', 'replay']}
suite_helpers += {'steering': files('helpers.c')}
