# `make bench` runs these one at a time; `make bench ONLY=NAME` runs one.
bench_env = test_env
bench_dependencies = [qbid_dep, library_dependencies]

foreach name : [
  'jsdl',
  'profiler',
  'planner',
  'policy',
  'strategy',
  'trace',
  'market',
]
  program = executable('bench-' + name, name + '.c', dependencies: bench_dependencies, build_by_default: false)
  benchmark(name, program, env: bench_env, timeout: 0)
endforeach

# These drive the command.
foreach name : [
  'market_paper',
  'profiler_accuracy',
  'replay',
  'adaptive',
  'lab',
]
  if have_command
    benchmark(name, python, args: files(name + '.py'), depends: qbid_command, env: bench_env, timeout: 0)
  endif
endforeach

# The distribution's Python is the one that has its XGBoost and scikit-learn.
xgboost = cc.find_library('xgboost', has_headers: 'xgboost/c_api.h', required: false)
system_python = find_program('/usr/bin/python3', required: false)
if have_command and xgboost.found() and system_python.found()
  one_row = executable('bench-xgboost_row', 'xgboost_row.c', dependencies: [bench_dependencies, xgboost], build_by_default: false)
  benchmark(
    'xgboost',
    system_python,
    args: [files('xgboost_peer.py'), '--one-row', one_row],
    depends: qbid_command,
    env: bench_env,
    timeout: 0,
  )
endif

# It starts real clusters, so it needs root and the packages of `make integration`.
if have_command and slurm_modules.has_key('5.1')
  stopwatch = shared_module(
    'stopwatch-5.1',
    'stopwatch.c',
    name_prefix: '',
    dependencies: [qbid_dep.partial_dependency(includes: true), lua_headers['5.1']],
    build_by_default: false,
  )
  benchmark(
    'slurm',
    python,
    args: [files('slurm.py'), slurm_build_dir, stopwatch],
    depends: [qbid_command, slurm_modules['5.1']],
    env: bench_env,
    timeout: 0,
  )
endif
