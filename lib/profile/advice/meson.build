library_sources += files('advisor.c', 'description.c', 'rule.c', 'state.c')
