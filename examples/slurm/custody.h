/*
 * The keeper's care of the shared model: loading it, and getting its changes to
 * the disk. When that fails the model is withdrawn from the hooks, the log is
 * told, and custody_open() tries again later.
 */
#ifndef SLURM_CUSTODY_H
#define SLURM_CUSTODY_H

#include "store.h"

typedef struct custody {
    store_t *store;    /* Open whenever there is a shared model. */
    GByteArray *spare; /* Takes turns with the model's journal. */
    gint64 closed_at, retry_at, snapshot_at; /* Monotonic times. */
} custody_t;

/* Returns whether it has just been opened. */
bool custody_open(custody_t *custody, const config_t *config);

void custody_close(custody_t *custody);

/* Writes new events to the journal. Returns whether it is still open. */
bool custody_write(custody_t *custody);

/* The same, and then flushes the journal or takes a snapshot. */
bool custody_secure(custody_t *custody);

#endif
