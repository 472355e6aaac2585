command_sources = files('main.c')
foreach part : ['common', 'log', 'report', 'profile', 'predict', 'state', 'market', 'lab', 'value', 'replay', 'jsdl', 'policy', 'slurm']
  if fs.exists(part / 'meson.build')
    subdir(part)
  endif
endforeach

qbid_command = executable(
  'qbid',
  command_sources,
  dependencies: [qbid_dep, slurm_state_dep, glib, jansson, libcsv, libm, threads],
  install: true,
  install_rpath: library_rpath,
)

install_data(
  'completion.bash',
  rename: 'qbid',
  install_dir: get_option('datadir') / 'bash-completion/completions',
)
