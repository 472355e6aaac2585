library_sources += files(
  'date.c',
  'entry.c',
  'nodes.c',
  'notation.c',
  'reader.c',
  'recognise.c',
  'settle.c',
  'sheet.c',
  'slurm.c',
  'tres.c',
  'source.c',
  'trace.c',
  'formats/jobcomp.c',
  'formats/pbs.c',
  'formats/pbs_resources.c',
  'formats/sacct.c',
  'formats/sacct_fixed.c',
  'formats/sge.c',
  'formats/sge_record.c',
  'formats/swf.c',
  'table/bare.c',
  'table/cell.c',
  'table/columns.c',
  'table/dialect.c',
  'table/durations.c',
  'table/headings.c',
  'table/layout.c',
  'table/row.c',
  'table/table.c',
)
if libcsv.found()
  library_sources += files('formats/csv.c', 'table/quoted.c')
endif
if jansson.found()
  library_sources += files('formats/json_stream.c', 'formats/json_record.c', 'formats/sacct_json.c', 'formats/sacct_json_walk.c', 'formats/sge_json.c')
endif
