# `make bench` runs these one at a time; `make bench ONLY=NAME` runs one.
bench_env = test_env
bench_dependencies = [qbid_dep, library_dependencies]

foreach name : [
  'policy',
  'market',
]
  program = executable('bench-' + name, name + '.c', dependencies: bench_dependencies, build_by_default: false)
  benchmark(name, program, env: bench_env, timeout: 0)
endforeach

# These drive the command.
foreach name : [
]
  if have_command
    benchmark(name, python, args: files(name + '.py'), depends: qbid_command, env: bench_env, timeout: 0)
  endif
endforeach
