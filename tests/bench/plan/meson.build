bench_programs += {'planner': files('planner.c')}
