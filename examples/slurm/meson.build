slurm_data_dir = get_option('prefix') / get_option('datadir') / 'qbid' / 'slurm'
slurm_module_dir = get_option('prefix') / get_option('libdir') / 'qbid'
slurm_paths = {
  'BINDIR': get_option('prefix') / get_option('bindir'),
  'DATADIR': slurm_data_dir,
  'LIBDIR': get_option('prefix') / get_option('libdir'),
}
slurm_build_dir = meson.current_build_dir()

# The service, which `qbid slurm` runs.
slurm_dependencies = [qbid_dep, cluster_file_dep, glib, zlib, libm]
slurm_service = static_library(
  'slurm-service',
  '../qbid/common/time_zone.c',
  'client/accounting.c',
  'client/cluster_text.c',
  'client/factors.c',
  'client/jobs.c',
  'client/output.c',
  'client/pseudonyms.c',
  'client/run.c',
  'client/site.c',
  'config.c',
  'failure.c',
  'hook/tag.c',
  'service/bids.c',
  'service/comments.c',
  'service/cycle.c',
  'service/lifts.c',
  'service/model.c',
  'service/nodes.c',
  'service/partitions.c',
  'service/waits.c',
  'state/history.c',
  'state/journal.c',
  'state/migration.c',
  'state/publish.c',
  'state/state.c',
  'state/store.c',
  'state/words.c',
  include_directories: '..',
  dependencies: slurm_dependencies,
)
slurm_dep = declare_dependency(
  link_with: slurm_service,
  include_directories: '..',
  dependencies: slurm_dependencies,
  compile_args: '-DQBID_SLURM_DATA="@0@"'.format(slurm_data_dir),
)

# The host brings Lua itself, and must not unload the module with a script.
slurm_modules = {}
lua_headers = {}
foreach version : get_option('slurm').disabled() ? [] : ['5.1', '5.3', '5.4']
  lua = dependency('', required: false)
  foreach name : ['lua' + version, 'lua-' + version, 'lua']
    if not lua.found()
      lua = dependency(name, version: ['>= ' + version, '< ' + version + '.99'], include_type: 'system', required: false)
    endif
  endforeach
  if lua.found()
    lua_headers += {version: lua.partial_dependency(compile_args: true, includes: true)}
    slurm_modules += {version: shared_module(
      'qbid_hook-' + version,
      'hook/module.c',
      'hook/tag.c',
      name_prefix: '',
      include_directories: '..',
      link_args: '-Wl,-z,nodelete',
      dependencies: [qbid_dep, libm, lua_headers[version]],
      gnu_symbol_visibility: 'hidden',
      install: true,
      install_dir: slurm_module_dir,
      install_rpath: library_rpath == '' ? '' : '$ORIGIN/..',
    )}
  endif
endforeach
if get_option('slurm').enabled() and slurm_modules.keys().length() == 0
  error('The submit hook for Slurm needs the headers of Lua 5.1, 5.3 or 5.4')
endif

foreach script : ['job_submit.lua', 'loader.lua']
  configure_file(
    input: 'hook' / script + '.in',
    output: script,
    configuration: slurm_paths,
    install: slurm_modules.keys().length() > 0,
    install_dir: slurm_data_dir,
  )
endforeach
install_data('qbid.conf', install_dir: slurm_data_dir)
configure_file(
  input: 'qbid-slurm.service.in',
  output: 'qbid-slurm.service',
  configuration: slurm_paths,
  install_dir: get_option('prefix') / 'lib' / 'systemd' / 'system',
)
