bench_programs += {'trace': files('trace.c')}
bench_scripts += {'bombs': files('bombs.py')}
