# The service and the hook, with stand-ins for Slurm.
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

slurm_runs = {}
foreach name : ['lifts', 'bids', 'state', 'commands']
  slurm_runs += {name: [python.full_path(), '-m', 'unittest', 'test_' + name]}
endforeach
foreach version, module : slurm_can_run ? slurm_modules : {}
  interpreter = find_program('lua' + version, required: false)
  if interpreter.found()
    slurm_runs += {'hook-' + version: ['QBID_LUA=' + interpreter.full_path(), python.full_path(), '-m', 'unittest', 'test_hook']}
  endif
endforeach

slurm_programs = [qbid_command]
foreach version, module : slurm_modules
  slurm_programs += module
endforeach
foreach name, words : slurm_runs
  test(
    name,
    find_program('env'),
    args: words,
    workdir: meson.current_source_dir(),
    depends: slurm_programs,
    suite: 'slurm',
    env: slurm_env,
    timeout: 900,
  )
endforeach
