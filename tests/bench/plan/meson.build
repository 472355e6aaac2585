bench_programs += {
  'cluster': files('cluster.c', 'host.c'),
  'planner': files('planner.c', 'host.c'),
  'pools': files('pools.c'),
}
bench_scripts += {'satisfaction': files('satisfaction.py')}
