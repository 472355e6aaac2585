foreach file : run_command('find', meson.current_source_dir(), '-name', 'test_*.py', check: true).stdout().split()
  name = import('fs').stem(file).substring(5)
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
