library_sources += files(
  'document.c',
  'entry.c',
  'grammar.c',
  'markup.c',
  'node.c',
  'parse.c',
  'read.c',
  'read_other.c',
  'read_range.c',
  'read_value.c',
  'source.c',
  'sweep.c',
  'sweep_target.c',
  'sweep_values.c',
  'trade.c',
  'write.c',
  'write_value.c',
)

install_data('qbid.xsd', install_dir: get_option('datadir') / 'qbid')
