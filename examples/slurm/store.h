/*
 * The model on the disk: a snapshot in the state file, and in STATE.journal the
 * events since. One process at a time writes them; any may read.
 */
#ifndef SLURM_STORE_H
#define SLURM_STORE_H

#include "snapshot.h"

typedef struct store store_t;

/* The model as it stands, or a new one if there is none. NULL on failure. */
model_t *store_read(const config_t *config, qbid_error_t *err);

/*
 * Locks the files, reads the model and writes a snapshot. Files that cannot be
 * read are left as they are. NULL on failure, with the code QBID_ERR_BUSY if
 * another process holds the lock.
 */
store_t *store_open(const config_t *config, model_t **model, qbid_error_t *err);

void store_close(store_t *store);

/* Adds frames to the journal, where they outlive the process. */
bool store_append(store_t *store, const GByteArray *frames, qbid_error_t *err);

/* Makes them outlive a power cut too. */
bool store_flush(store_t *store, qbid_error_t *err);

size_t store_journal_size(const store_t *store);

/* Replaces the snapshot, and starts an empty journal. Frees the bundle. */
bool store_replace(store_t *store, qbid_bundle_t *snapshot, qbid_error_t *err);

#endif
