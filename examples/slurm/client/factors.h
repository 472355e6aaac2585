/* Reading and setting jobs' site factors. */
#ifndef SLURM_CLIENT_FACTORS_H
#define SLURM_CLIENT_FACTORS_H

#include "slurm/client/run.h"

/* Adds a record's id to a list for factors_read(), unless it is 0. */
void factors_ask_for(GString *ids, uint64_t id);

/* NULL on failure. */
GHashTable *factors_read(client_t *client, const GString *ids,
                         qbid_error_t *err);

/* NAN for a job that is not eligible, since sprio lists no other. */
double factor_of(GHashTable *factors, uint64_t id);

/* `key` is as from task_key(). */
bool factor_set(client_t *client, uint64_t key, double factor,
                qbid_error_t *err);

/* Whether that failed because the job has ended. */
bool job_is_gone(const qbid_error_t *err);

/* It asks for the one job, which spares the controller the whole queue. */
bool job_still_waits(client_t *client, uint64_t key);

#endif
