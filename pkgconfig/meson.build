import('pkgconfig').generate(
  libqbid,
  name: 'libqbid',
  filebase: 'qbid',
  description: 'Run-time forecasts, bidding and queue planning for batch schedulers',
)

cmake_folder = get_option('libdir') / 'cmake/qbid'
configure_file(
  input: 'qbid-config.cmake.in',
  output: 'qbid-config.cmake',
  configuration: {
    'LIBDIR': get_option('prefix') / get_option('libdir'),
    'INCLUDEDIR': get_option('prefix') / get_option('includedir'),
  },
  install_dir: cmake_folder,
)
configure_file(
  input: 'qbid-config-version.cmake.in',
  output: 'qbid-config-version.cmake',
  configuration: {'VERSION': meson.project_version()},
  install_dir: cmake_folder,
)
