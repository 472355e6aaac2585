suites += {'scoring': ['allocation', 'scoring']}
