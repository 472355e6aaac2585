library_sources += files('builder.c', 'columns.c', 'files.c', 'generate.c', 'order.c', 'record.c', 'workload.c')
