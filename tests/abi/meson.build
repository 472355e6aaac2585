# It sees the kept headers of 1.0 in place of today's.
old_host = executable(
  'abi-old_host',
  'old_host.c',
  c_args: test_args,
  include_directories: [include_directories('1.0'), test_headers],
  link_with: [support, libqbid],
  dependencies: [check, libm],
)
test('old_host', old_host, suite: ['abi', 'unit'], env: test_env)
