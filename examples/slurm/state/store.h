/* The state on the disk. One process at a time writes it; any may read. */
#ifndef SLURM_STATE_STORE_H
#define SLURM_STATE_STORE_H

#include "slurm/state/state.h"

/*
 * The state as it stands, of this release or of 1.0, or a new one if there is
 * no file. NULL on failure.
 */
state_t *store_read(const config_t *config, qbid_error_t *err);

/* Needs the lock. */
bool store_write(const config_t *config, const state_t *state,
                 qbid_error_t *err);

/*
 * qbid_state_read() for the commands that take any state. In one of release
 * 1.0's adapter, the profiler gets what the journal beside it has learned
 * since. `is_adapters`, which may be NULL, says whether users go by their uids.
 */
qbid_status_t store_read_any(const char *path, void **bytes, size_t *size,
                             bool *is_adapters, qbid_error_t *err);

/* Whether release 1.0 was the last to write it. */
bool store_has_journal(const config_t *config);

/* Files beside the state, which are named by its path and a suffix. */
#define SERVICE_SUFFIX ".service" /* Locked while a service runs. */
#define WANTED_SUFFIX ".wanted"   /* Locked to ask the service for the state. */
#define LIFTS_SUFFIX ".lifts"
#define HEALTH_SUFFIX ".health"

/* Use g_free. */
char *store_path(const config_t *config, const char *suffix);

/*
 * Takes the lock of such a file, or with "" that of the state. NULL on failure,
 * with QBID_ERR_BUSY if another process kept it for all of `seconds`.
 */
qbid_state_lock_t *store_lock(const config_t *config, const char *suffix,
                              double seconds, qbid_error_t *err);

bool store_is_locked(const config_t *config, const char *suffix);

#endif
