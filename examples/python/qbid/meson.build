package_sources = files(
  '__init__.py',
  '_ffi.pyi',
  '_library.py',
  'columns.py',
  'errors.py',
  'experiments.py',
  'job.py',
  'market.py',
  'planner.py',
  'profiler.py',
  'py.typed',
  'replays.py',
  'strategy.py',
  'workload.py',
  'zones.py',
)

# The build folder holds the whole package too, for the tests and for mypy.
foreach source : package_sources
  configure_file(input: source, output: '@PLAINNAME@', copy: true, install_dir: package_dir)
endforeach

python_package = [
  custom_target(
    output: ['_ffi.py', 'records.py'],
    command: [package_python, '-B', files('../generate.py'), meson.project_source_root() / 'include', '@OUTDIR@', cc.cmd_array()],
    depends: libqbid,
    install: true,
    install_dir: package_dir,
  ),
  # The package loads the library that it was generated for, wherever that is.
  custom_target(
    output: 'libqbid.so.1',
    command: ['ln', '-sf', meson.project_build_root() / 'lib/libqbid.so.1', '@OUTPUT@'],
    depends: libqbid,
    build_by_default: true,
  ),
]
install_symlink('libqbid.so.1', install_dir: package_dir, pointing_to: get_option('prefix') / get_option('libdir') / 'libqbid.so.1')
