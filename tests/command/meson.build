foreach name : [
  'main',
  'conventions',
  'replay',
  'lab',
  'value',
  'log',
  'policy',
  'predict',
  'profile',
  'state',
  'market',
  'jsdl',
]
  test(
    name,
    python,
    args: ['-m', 'unittest', 'test_' + name],
    workdir: meson.current_source_dir(),
    depends: qbid_command,
    suite: 'command',
    env: test_env,
    timeout: 900,
  )
endforeach
