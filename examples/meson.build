# The single-file hosts that teach the API. The tests run each one.
small_examples = {}
foreach name : [
  'threads',
  'satellite',
  'predict',
  'bid',
  'cluster',
  'replay',
  'experiment',
]
  small_examples += {name: executable(name, name + '.c', dependencies: [qbid_dep, libm, threads])}
endforeach

subdir('editor')
subdir('python')

glib = dependency('glib-2.0', version: '>= 2.56', include_type: 'system', required: get_option('command'))
libarchive = dependency('libarchive', required: get_option('command'))
have_command = glib.found() and libarchive.found() and jansson.found() and libcsv.found()
if have_command
  subdir('slurm/conf')
  subdir('slurm')
  subdir('qbid')
endif
