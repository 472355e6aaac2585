library_sources += files('candidates.c', 'context.c', 'events.c', 'handle.c', 'model.c', 'queue.c', 'readout.c', 'state.c')
