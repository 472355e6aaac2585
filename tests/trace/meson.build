suites += {
  'trace': ['stream', 'swf', 'slurm', 'pbs', 'sge', 'resources', 'allocation'] + (libcsv.found() ? ['tables', 'misreads'] : []),
}
suite_helpers += {'trace': files('reading.c')}
