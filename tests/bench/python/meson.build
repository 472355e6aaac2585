if have_command and have_python
  benchmark(
    'python',
    package_python,
    args: files('package.py'),
    depends: [python_package, qbid_command],
    env: {'PYTHONPATH': python_path, 'QBID': qbid_command.full_path()},
    timeout: 0,
  )
endif
