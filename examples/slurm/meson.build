# The adapter's state and settings, which `qbid slurm` shares with the module.
slurm_data_dir = get_option('prefix') / get_option('datadir') / 'qbid' / 'slurm'
slurm_dependencies = [qbid_dep, glib, zlib, libm]
slurm_state = static_library(
  'slurm-state',
  'account.c',
  'config.c',
  'event.c',
  'failure.c',
  'inbox.c',
  '../qbid/common/time_zone.c',
  'model.c',
  'priority.c',
  'snapshot.c',
  'store.c',
  'tag.c',
  dependencies: slurm_dependencies,
  gnu_symbol_visibility: 'hidden',
)
slurm_state_dep = declare_dependency(
  link_with: slurm_state,
  include_directories: '..',
  compile_args: '-DQBID_SLURM_DATA="@0@"'.format(slurm_data_dir),
)

slurm_service = static_library(
  'slurm-service',
  'custody.c',
  'hooks.c',
  'keeper.c',
  'notices.c',
  'shared.c',
  'syncer.c',
  c_args: '-DQBID_BINDIR="@0@"'.format(get_option('prefix') / get_option('bindir')),
  dependencies: [slurm_dependencies, threads],
  gnu_symbol_visibility: 'hidden',
  build_by_default: false,
)

# The host brings Lua itself, and must not unload the module with a script.
slurm_modules = {}
lua_headers = {}
foreach version : get_option('slurm').disabled() ? [] : ['5.1', '5.4']
  lua = dependency('', required: false)
  foreach name : ['lua' + version, 'lua-' + version, 'lua']
    if not lua.found()
      lua = dependency(name, version: ['>= ' + version, '< ' + version + '.99'], include_type: 'system', required: false)
    endif
  endforeach
  if lua.found()
    lua_headers += {version: lua.partial_dependency(compile_args: true, includes: true)}
    slurm_modules += {version: shared_module(
      'qbid_slurm-' + version,
      'module.c',
      name_prefix: '',
      link_with: [slurm_service, slurm_state],
      link_args: '-Wl,-z,nodelete',
      dependencies: [slurm_dependencies, threads, lua_headers[version]],
      gnu_symbol_visibility: 'hidden',
      install: true,
      install_dir: get_option('libdir') / 'qbid',
    )}
  endif
endforeach
if get_option('slurm').enabled() and slurm_modules.keys().length() == 0
  error('The Slurm adapter needs the headers of Lua 5.1 or 5.4')
endif

foreach script : ['job_submit.lua', 'jobcomp.lua']
  configure_file(
    input: script + '.in',
    output: script,
    configuration: {'LIBDIR': get_option('prefix') / get_option('libdir'), 'DATADIR': slurm_data_dir},
    install: slurm_modules.keys().length() > 0,
    install_dir: slurm_data_dir,
  )
endforeach
slurm_build_dir = meson.current_build_dir()
if slurm_modules.keys().length() > 0
  install_data('qbid.conf', install_dir: slurm_data_dir)
endif
