bench_programs += {'profiler': files('profiler.c')}
bench_scripts += {'profiler_accuracy': files('profiler_accuracy.py')}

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
