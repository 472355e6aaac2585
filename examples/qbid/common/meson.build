command_sources += files(
  'arguments.c',
  'csv_writer.c',
  'errors.c',
  'job_options.c',
  'output_file.c',
  'progress.c',
  'results.c',
  'state_lock.c',
  'tasks.c',
  'time_zone.c',
  'values.c',
)
