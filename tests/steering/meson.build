suites += {'steering': ['allocation', 'bound', 'choice']}
suite_helpers += {'steering': files('helpers.c')}
