/* Running Slurm's client commands. No shell is involved. */
#ifndef SLURM_CLIENT_RUN_H
#define SLURM_CLIENT_RUN_H

#include "slurm/failure.h"

/* All zeros is a client that waits as long as a command takes. */
typedef struct client {
    double timeout; /* Seconds after which a command is killed, or 0. */
    unsigned calls; /* Commands that were run. */
    double waited;  /* Seconds that they took in all. */
    double latest;  /* Seconds that the last one took. */
} client_t;

#define COMMAND(...) ((const char *const[]){__VA_ARGS__, NULL})

/*
 * Returns what the command printed, with times as Unix seconds; NULL on
 * failure. `variable` is one more NAME=VALUE for its environment, or NULL. Use
 * g_free.
 */
char *client_run(client_t *client, const char *const *command,
                 const char *variable, qbid_error_t *err);

/* The name and then a Unix time, as those commands take it. Use g_free. */
char *client_time_option(const char *name, double time);

#endif
