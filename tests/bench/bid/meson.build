bench_programs += {'strategy': files('strategy.c')}
bench_scripts += {'adaptive': files('adaptive.py')}
bench_scripts += {'lab': files('lab.py')}
bench_scripts += {'pacing': files('pacing.py')}
