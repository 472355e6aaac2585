suites += {'replay': ['allocation', 'replay', 'site']}
suite_helpers += {'replay': files('helpers.c')}
