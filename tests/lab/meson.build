suites += {'lab': ['sample']}
