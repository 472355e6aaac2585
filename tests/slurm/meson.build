# The adapter in a plain Lua interpreter, with stand-ins for Slurm.
slurm_env = test_env
slurm_env.set('QBID_SLURM_BUILD', slurm_build_dir)
slurm_env.set('QBID_SLURM_SOURCE', meson.project_source_root() / 'examples' / 'slurm')

# The interpreter was built without the sanitizer, whose runtime must come first.
slurm_can_run = true
if get_option('b_sanitize').contains('address')
  runtime = run_command(cc.cmd_array(), '-print-file-name=libasan.so', check: false)
  slurm_env.set('QBID_LUA_PRELOAD', runtime.stdout().strip())
  slurm_can_run = cc.get_id() == 'gcc'
endif

foreach version, module : slurm_can_run ? slurm_modules : {}
  interpreter = find_program('lua' + version, required: false)
  # What differs between the versions of Lua is all in the hooks.
  names = version == '5.1' ? ['hooks', 'bids', 'state', 'faults', 'commands'] : ['hooks']
  foreach name : interpreter.found() ? names : []
    test(
      name + '-' + version,
      find_program('env'),
      args: ['QBID_LUA=' + interpreter.full_path(), python.full_path(), '-m', 'unittest', 'test_' + name],
      workdir: meson.current_source_dir(),
      depends: [module, qbid_command],
      suite: 'slurm',
      env: slurm_env,
      timeout: 900,
    )
  endforeach
endforeach
