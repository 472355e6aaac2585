suites += {'experiment': ['experiment', 'allocation']}
