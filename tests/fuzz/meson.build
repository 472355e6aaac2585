# Without libFuzzer, a target replays its corpus as an ordinary test.
fuzz_targets = {'state': declare_dependency(sources: state_learners), 'policy': [], 'log': []}
if libxml2.found()
  fuzz_targets += {'jsdl': []}
endif
if have_command
  fuzz_targets += {'cluster': cluster_file_dep, 'slurm': slurm_dep}
endif

foreach name, needs : fuzz_targets
  target = executable(
    'fuzz-' + name,
    name + '.c',
    get_option('fuzz') ? [] : 'replay.c',
    link_args: get_option('fuzz') ? '-fsanitize=fuzzer' : [],
    include_directories: test_headers,
    dependencies: [qbid_dep, libm, zlib, needs],
  )
  if not get_option('fuzz')
    test(name, target, args: meson.current_source_dir() / 'corpus' / name, suite: 'corpus', timeout: 300)
  endif
endforeach
