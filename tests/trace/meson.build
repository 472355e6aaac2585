suites += {
  'trace': ['stream', 'swf', 'slurm', 'pbs', 'sge', 'allocation'] + (libcsv.found() ? ['tables'] : []),
}
suite_helpers += {'trace': files('reading.c')}
