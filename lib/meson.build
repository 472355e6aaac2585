private_headers = include_directories('.')
library_sources = []
library_objects = []
foreach module : [
  'core',
  'job',
  'jsdl',
  'forecast',
  'evolve',
  'trace',
  'workload',
  'policy',
  'cluster',
  'profile',
  'bid',
  'valuation',
  'plan',
  'market',
  'sim',
]
  subdir(module)
endforeach

library_dependencies = [libm, threads, libxml2, pcre2, zlib, jansson, libcsv]
version_script = meson.current_source_dir() / 'libqbid.map'

libqbid = library(
  'qbid',
  library_sources,
  objects: library_objects,
  c_args: [
    '-DQB_HAVE_CSV=@0@'.format(libcsv.found().to_int()),
    '-DQB_HAVE_JSDL=@0@'.format(libxml2.found().to_int()),
    '-DQB_HAVE_JSON=@0@'.format(jansson.found().to_int()),
    '-fno-semantic-interposition',
  ],
  include_directories: [public_headers, private_headers],
  dependencies: library_dependencies,
  gnu_symbol_visibility: 'hidden',
  link_args: ['-Wl,--version-script=' + version_script, '-Wl,-Bsymbolic-functions'],
  link_depends: version_script,
  version: meson.project_version(),
  soversion: 1,
  install: true,
)

qbid_dep = declare_dependency(link_with: libqbid, include_directories: public_headers)
meson.override_dependency('qbid', qbid_dep)
