suites += {'forecast': ['allocation', 'forecast']}
