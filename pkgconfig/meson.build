import('pkgconfig').generate(
  libqbid,
  name: 'libqbid',
  filebase: 'qbid',
  description: 'Run-time forecasts, bidding and queue planning for batch schedulers',
)
