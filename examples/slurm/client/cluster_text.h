/*
 * A site as a cluster file. `qbid slurm export` writes it, and the service
 * plans on what the replay's reader makes of it.
 */
#ifndef SLURM_CLIENT_CLUSTER_TEXT_H
#define SLURM_CLIENT_CLUSTER_TEXT_H

#include "slurm/client/pseudonyms.h"
#include "slurm/client/site.h"

/* `pseudonyms` may be NULL. */
GString *cluster_text(const site_t *site, pseudonyms_t *pseudonyms);

#endif
