bench_programs += {'market': files('market.c'), 'market_gaming': files('gaming.c')}
bench_scripts += {'market_paper': files('market_paper.py'), 'market_scale': files('market_scale.py')}
