# `make bench` runs these one at a time; `make bench ONLY=NAME` runs one. Each
# folder lists its C programs, and the scripts that drive the command.
bench_env = test_env
bench_dependencies = [qbid_dep, library_dependencies, declare_dependency(include_directories: '.')]
bench_programs = {}
bench_scripts = {}
subdir('jsdl')
subdir('policy')
subdir('profile')
subdir('wait')
subdir('plan')
subdir('bid')
subdir('trace')
subdir('market')
subdir('replay')
subdir('slurm')
subdir('python')

foreach name, sources : bench_programs
  program = executable('bench-' + name, sources, dependencies: bench_dependencies, build_by_default: false)
  benchmark(name, program, env: bench_env, timeout: 0)
endforeach

if have_command
  foreach name, script : bench_scripts
    benchmark(name, python, args: script, depends: qbid_command, env: bench_env, timeout: 0)
  endforeach
endif
