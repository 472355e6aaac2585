bench_programs += {'policy': files('policy.c')}
