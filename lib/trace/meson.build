library_sources += files(
  'cell.c',
  'columns.c',
  'date.c',
  'entry.c',
  'formats.c',
  'jobcomp.c',
  'layout.c',
  'pbs.c',
  'row.c',
  'sacct.c',
  'sacct_fixed.c',
  'sge.c',
  'sheet.c',
  'slurm.c',
  'source.c',
  'swf.c',
  'trace.c',
  'units.c',
)
if libcsv.found()
  library_sources += files('csv.c')
endif
if jansson.found()
  library_sources += files('json_stream.c', 'sacct_json.c')
endif
