suites += {'core': ['basics', 'random', 'state', 'allocation', 'internal_text', 'internal_numeric', 'internal_table', 'internal_schema']}
