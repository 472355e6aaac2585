library_sources += files('columns.c', 'date.c', 'entry.c', 'formats.c', 'pbs.c', 'sge.c', 'source.c', 'swf.c', 'trace.c', 'units.c')
