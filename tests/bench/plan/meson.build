bench_programs += {
  'cluster': files('cluster.c', 'host.c'),
  'planner': files('planner.c', 'host.c'),
}
