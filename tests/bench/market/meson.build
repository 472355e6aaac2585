bench_programs += {'market': files('market.c')}
bench_scripts += {'market_paper': files('market_paper.py')}
