# slurm.conf and the cluster file, for each command that takes --cluster.
cluster_file_dep = declare_dependency(
  link_with: static_library(
    'cluster-file',
    'accounts.c',
    'cluster_file.c',
    'fields.c',
    'lines.c',
    'machine.c',
    'scheduler.c',
    'write.c',
    include_directories: '../..',
    dependencies: [qbid_dep, glib, libm],
  ),
  include_directories: '../..',
  dependencies: [qbid_dep, glib, libm],
)
