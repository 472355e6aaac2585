suites += {'trace': ['stream', 'swf', 'slurm', 'pbs', 'sge', 'tables', 'allocation']}
suite_helpers += {'trace': files('reading.c')}
