suites += {'workload': ['workload', 'text', 'allocation'] + (libcsv.found() ? ['sheet'] : [])}
