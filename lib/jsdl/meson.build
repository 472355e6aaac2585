if not libxml2.found()
  library_sources += files('unsupported.c')
  subdir_done()
endif

library_sources += files(
  'document.c',
  'entry.c',
  'grammar.c',
  'markup.c',
  'node.c',
  'parse.c',
  'read/dialect.c',
  'read/keep.c',
  'read/range.c',
  'read/read.c',
  'read/value.c',
  'source.c',
  'sweep/sweep.c',
  'sweep/target.c',
  'sweep/values.c',
  'trade.c',
  'write.c',
  'write_value.c',
)

install_data('qbid.xsd', install_dir: get_option('datadir') / 'qbid')
