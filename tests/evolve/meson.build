suites += {'evolve': ['internal']}
