bench_programs += {'slurm-replay': files('replay.c')}
bench_scripts += {
  'slurm-cycle': files('cycle.py'),
  'slurm-live': files('live.py'),
}

# It and the live runs start real clusters, so they need root.
if have_command and slurm_modules.has_key('5.1')
  stopwatch = shared_module(
    'stopwatch-5.1',
    'stopwatch.c',
    name_prefix: '',
    include_directories: '..',
    dependencies: [qbid_dep.partial_dependency(includes: true), lua_headers['5.1']],
    build_by_default: false,
  )
  benchmark(
    'slurm-hook',
    python,
    args: [files('hook.py'), slurm_build_dir, stopwatch],
    depends: [qbid_command, slurm_modules['5.1']],
    env: bench_env,
    timeout: 0,
  )
endif
