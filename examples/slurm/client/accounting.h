/* The jobs that have ended, from sacct. */
#ifndef SLURM_CLIENT_ACCOUNTING_H
#define SLURM_CLIENT_ACCOUNTING_H

#include "slurm/client/run.h"

/*
 * Receives a row, whose texts it may replace, and the name of each field. It
 * comes before the row is written.
 */
typedef void (*edit_row_fn)(const char **row, const char *const *fields,
                            void *data);

typedef struct accounting_query {
    double from, until;        /* When the jobs ended. */
    const char *const *fields; /* JobIDRaw and Submit, and then any; NULL. */
    edit_row_fn edit;          /* May be NULL. */
    void *data;
} accounting_query_t;

/*
 * Returns the jobs as `sacct -P` prints them, each run once, with no separator
 * or line break inside a field; NULL on failure. It asks for a day at a time,
 * and for less if slurmdbd refuses that.
 */
GString *accounting_read(client_t *client, const accounting_query_t *query,
                         size_t *jobs, qbid_error_t *err);

#endif
