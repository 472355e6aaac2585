bench_programs += {'trace': files('trace.c')}
