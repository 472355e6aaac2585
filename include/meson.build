public_headers = include_directories('.')
install_subdir('qbid', install_dir: get_option('includedir'))
