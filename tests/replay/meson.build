suites += {'replay': ['allocation', 'replay']}
suite_helpers += {'replay': files('helpers.c')}
