library_sources += files('ahp.c', 'conjoint.c', 'posterior.c', 'valuation.c')
