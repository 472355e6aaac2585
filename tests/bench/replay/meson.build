bench_scripts += {'replay': files('replay.py')}
