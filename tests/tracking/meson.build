suites += {'tracking': ['allocation', 'tracker']}
