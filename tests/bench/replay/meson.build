bench_scripts += {
  'replay-sites': files('sites.py'),
  'replay-refresh': files('refresh.py'),
  'replay-scale': files('scale.py'),
  'replay-live': files('live.py'),
}
