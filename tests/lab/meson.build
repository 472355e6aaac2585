suites += {'lab': ['sample', 'lab', 'allocation']}
