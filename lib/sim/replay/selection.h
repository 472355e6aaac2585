/* Which records of a log become a site's jobs. */
#ifndef QB_REPLAY_SELECTION_H
#define QB_REPLAY_SELECTION_H

#include "sim/replay/model.h"

/* Takes the jobs that ran, in one queue or with NULL in all. */
qbid_status_t qb_site_take_jobs(qbid_site_t *site, const char *queue,
                                qbid_error_t *err);

/* Gives a request to the jobs that have none, or leaves them out. */
void qb_site_settle_requests(qbid_site_t *site, bool all_jobs);

/* Counts the jobs that can never run. Only a what-if keeps them, as unfit. */
qbid_status_t qb_site_refuse_unfit(qbid_site_t *site, qbid_error_t *err);

#endif
