suites += {'wait': ['allocation', 'learning', 'replay', 'waits']}
suite_helpers += {'wait': files('helpers.c')}
