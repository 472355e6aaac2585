library_sources += files(
  'date.c',
  'entry.c',
  'notation.c',
  'reader.c',
  'recognise.c',
  'settle.c',
  'sheet.c',
  'slurm.c',
  'source.c',
  'trace.c',
  'formats/jobcomp.c',
  'formats/pbs.c',
  'formats/sacct.c',
  'formats/sacct_fixed.c',
  'formats/sge.c',
  'formats/swf.c',
  'table/bare.c',
  'table/cell.c',
  'table/columns.c',
  'table/dialect.c',
  'table/layout.c',
  'table/row.c',
  'table/table.c',
)
if libcsv.found()
  library_sources += files('formats/csv.c', 'table/quoted.c')
endif
if jansson.found()
  library_sources += files('formats/json_stream.c', 'formats/sacct_json.c')
endif
