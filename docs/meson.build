install_subdir(
  meson.current_source_dir(),
  install_dir: get_option('datadir') / 'doc/qbid',
  strip_directory: true,
  exclude_directories: 'man',
  exclude_files: 'meson.build',
)

generate = [find_program('python3'), '-B']

custom_target(
  output: 'man3',
  command: [generate, files('man/api_pages.py'), meson.project_version(), meson.project_source_root() / 'include/qbid', '@OUTPUT@'],
  depends: libqbid,
  install: true,
  install_dir: get_option('mandir'),
)

if have_command and not meson.is_cross_build()
  custom_target(
    input: 'man/qbid.1.in',
    output: 'qbid.1',
    command: [generate, files('man/command_page.py'), meson.project_version(), qbid_command, '@INPUT@'],
    capture: true,
    install: true,
    install_dir: get_option('mandir') / 'man1',
  )
endif
