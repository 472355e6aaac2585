library_sources += files('choice.c', 'outcomes.c', 'save.c', 'steering.c')
