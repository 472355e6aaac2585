/* One cycle of the service: read, learn, plan, lift and put back. */
#ifndef SLURM_SERVICE_CYCLE_H
#define SLURM_SERVICE_CYCLE_H

#include "slurm/service/lifts.h"

/* What a cycle found, for the log and for `qbid slurm status`. */
typedef struct findings {
    const char *obstacle; /* Why no priority can be changed, or NULL. */
    bool is_standing_by;
    bool has_news; /* The state has changed. */
    unsigned waiting, running, preemptors;
    double reading;          /* Seconds that the controller took to be read. */
    qbid_error_t accounting; /* Its code is 0 while slurmdbd answers. */
    GPtrArray *lifted;       /* A line for each job that was chosen. */
} findings_t;

typedef struct service {
    config_t *config;
    state_t *state;
    lifts_t lifts;
    bool is_dry_run; /* Nothing may be changed, in Slurm or on the disk. */
    client_t controller, database;
    site_t site;
    GHashTable *fair_shares;
    double accounts_read_at, history_read_at;
    size_t comment_cursor;
    findings_t findings;
} service_t;

/* Needs the config, the state and the lifts. */
bool cycle_run(service_t *service, qbid_error_t *err);

/* Puts every factor back, and needs no state. */
bool cycle_put_back(service_t *service, qbid_error_t *err);

void service_release(service_t *service);

#endif
