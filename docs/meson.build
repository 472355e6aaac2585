install_subdir(
  meson.current_source_dir(),
  install_dir: get_option('datadir') / 'doc/qbid',
  strip_directory: true,
  exclude_directories: 'man',
  exclude_files: 'meson.build',
)

configure_file(
  input: 'man/libqbid.3.in',
  output: 'libqbid.3',
  configuration: {'VERSION': meson.project_version()},
  install_dir: get_option('mandir') / 'man3',
)

if find_program('doxygen', required: get_option('man')).found()
  custom_target(
    output: 'man3',
    command: [files('man/api-pages'), '@OUTPUT@'],
    depends: libqbid,
    install: true,
    install_dir: get_option('mandir'),
  )
endif

if have_command and not meson.is_cross_build()
  custom_target(
    input: 'man/qbid.1.in',
    output: 'qbid.1',
    command: [find_program('python3'), '-B', files('man/command_page.py'), meson.project_version(), qbid_command, '@INPUT@'],
    capture: true,
    install: true,
    install_dir: get_option('mandir') / 'man1',
  )
endif
