/* The cluster apart from its jobs, from scontrol and sacctmgr. */
#ifndef SLURM_CLIENT_SITE_H
#define SLURM_CLIENT_SITE_H

#include "slurm/client/output.h"
#include "slurm/client/run.h"

/* All zeros is empty. A read that fails leaves its part as it was. */
typedef struct site {
    GHashTable *settings;
    records_t nodes, partitions, reservations, licenses;
    /* The rows of sacctmgr, whose fields are below. Empty without slurmdbd. */
    table_t associations, qos;
    table_t outages, past_reservations;
} site_t;

/* The first four say whose the association is. The names end with NULL. */
enum {
    ASSOCIATION_ACCOUNT,
    ASSOCIATION_PARENT,
    ASSOCIATION_USER,
    ASSOCIATION_PARTITION,
    ASSOCIATION_SETTINGS
};
extern const char *const association_fields[];

enum {
    QOS_NAME,
    QOS_PREEMPT,
    QOS_PREEMPT_MODE,
    QOS_SETTINGS
};
extern const char *const qos_fields[];

/* The fields of both outages and past reservations. */
enum {
    PAST_NODES,
    PAST_START,
    PAST_END,
    PAST_NAME,
    PAST_FLAGS
};

bool site_read_settings(client_t *client, site_t *site, qbid_error_t *err);

/* The same from the output of `scontrol show config`. */
void site_parse_settings(site_t *site, const char *output);

/* Nodes, partitions, reservations and licences. */
bool site_read_machine(client_t *client, site_t *site, qbid_error_t *err);

bool site_read_accounts(client_t *client, site_t *site, qbid_error_t *err);

/* The outages and the reservations since a time. */
bool site_read_past(client_t *client, site_t *site, double from,
                    qbid_error_t *err);

void site_release(site_t *site);

/* A setting of slurm.conf, by its name in any case; "" if it is unset. */
const char *site_setting(const site_t *site, const char *name);

bool site_has_accounting(const site_t *site);

/* Whether this machine is a backup controller, and one before it is up. */
bool site_is_standing_by(client_t *client, const site_t *site);

/*
 * Each user's fair-share factor, as a double under "ACCOUNT USER". NULL on
 * failure.
 */
GHashTable *site_read_fair_shares(client_t *client, qbid_error_t *err);

#endif
