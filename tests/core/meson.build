suites += {'core': []}
