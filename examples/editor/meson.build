install_data(
  'index.html',
  'editor.css',
  'editor.js',
  'fields.js',
  'forms.js',
  'tree.js',
  'wall_time.js',
  install_dir: get_option('datadir') / 'qbid' / 'editor',
)
