suites += {'advice': ['advice', 'allocation']}
