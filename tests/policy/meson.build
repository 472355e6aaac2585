suites += {'policy': ['rules', 'mistakes', 'allocation']}
