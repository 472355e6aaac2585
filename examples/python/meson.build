package_python = import('python').find_installation(modules: 'cffi', required: get_option('python'))
have_python = package_python.found() and get_option('default_library') != 'static'
if have_python
  package_dir = run_command(package_python, files('install_folder.py'), get_option('prefix'), check: true).stdout().strip() / 'qbid'
  python_path = meson.current_build_dir()
  subdir('qbid')
endif
