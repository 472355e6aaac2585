command_sources = files('main.c')
subdir('common')
subdir('log')
subdir('report')
subdir('profile')
subdir('predict')
subdir('advise')
subdir('state')
subdir('market')
subdir('lab')
subdir('value')
subdir('replay')
subdir('jsdl')
subdir('policy')
subdir('slurm')

qbid_command = executable(
  'qbid',
  command_sources,
  dependencies: [qbid_dep, slurm_dep, glib, jansson, libarchive, libcsv, libm, threads],
  install: true,
  install_rpath: library_rpath,
)

install_data(
  'completion.bash',
  rename: 'qbid',
  install_dir: get_option('datadir') / 'bash-completion/completions',
)
