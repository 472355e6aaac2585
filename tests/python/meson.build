# A sanitized library cannot be loaded into an ordinary interpreter.
if have_python and get_option('b_sanitize') == 'none'
  foreach name : ['forecasts', 'planning', 'markets', 'misuse']
    test(
      name,
      package_python,
      args: ['-m', 'unittest', 'test_' + name],
      workdir: meson.current_source_dir(),
      depends: [python_package, qbid_command],
      suite: 'python',
      env: {'PYTHONPATH': python_path, 'PYTHONDONTWRITEBYTECODE': '1', 'QBID': qbid_command.full_path()},
      timeout: 300,
    )
  endforeach
endif
