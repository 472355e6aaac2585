# Without libFuzzer, a target replays its corpus as an ordinary test.
foreach name : [
  'jsdl',
  'state',
  'policy',
  'log',
]
  target = executable(
    'fuzz-' + name,
    name + '.c',
    name == 'state' ? state_learners : [],
    get_option('fuzz') ? [] : 'replay.c',
    link_args: get_option('fuzz') ? '-fsanitize=fuzzer' : [],
    include_directories: test_headers,
    dependencies: [qbid_dep, libm, zlib],
  )
  if not get_option('fuzz')
    test(name, target, args: meson.current_source_dir() / 'corpus' / name, suite: 'corpus', timeout: 300)
  endif
endforeach
