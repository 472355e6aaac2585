bench_programs += {'waits': files('waits.c')}
bench_scripts += {'wait_accuracy': files('wait_accuracy.py')}
