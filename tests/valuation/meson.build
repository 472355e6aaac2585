suites += {'valuation': ['valuation', 'attributes', 'allocation']}
