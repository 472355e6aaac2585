bench_programs += {'jsdl': files('jsdl.c')}
