library_sources += files(
  'jobs/lifecycle.c',
  'jobs/report.c',
  'jobs/seen.c',
  'jobs/state.c',
  'jobs/table.c',
  'jobs/waiting.c',
  'models/evolved.c',
  'models/last2.c',
  'models/models.c',
  'models/point.c',
  'models/request.c',
  'profiler.c',
  'query.c',
  'records.c',
  'state.c',
  'stats.c',
  'tickets.c',
)
foreach part : ['advice', 'neural', 'tracking', 'wait']
  if import('fs').exists(part / 'meson.build')
    subdir(part)
  endif
endforeach
