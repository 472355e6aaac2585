library_sources += files('builder.c', 'columns.c', 'files.c', 'generate.c', 'names.c', 'order.c', 'workload.c')
