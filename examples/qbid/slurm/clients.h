/* Asking Slurm, through its own commands. Each returns NULL on failure. */
#ifndef SLURM_CLIENTS_H
#define SLURM_CLIENTS_H

#include "slurm/event.h"

/* The settings in force, by name. Use g_hash_table_unref. */
GHashTable *slurm_settings(qbid_error_t *err);

/* "" if there is no such setting, or it has no value. */
const char *slurm_setting(GHashTable *settings, const char *name);

cluster_t slurm_cluster(GHashTable *settings);

/* The admin_comment of every job that has not ended. Use g_free. */
char *slurm_comments(qbid_error_t *err);

/*
 * The jobs that ended in the last so many seconds, as a table in the form of
 * `sacct -P`; "" if there are none. Use g_free.
 */
char *slurm_accounting(double seconds, qbid_error_t *err);

#endif
