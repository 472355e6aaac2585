/* Which jobs come from users who have had less than their share. */
#ifndef QB_REPLAY_SHARES_H
#define QB_REPLAY_SHARES_H

#include "sim/replay/model.h"

/* It goes by the log's own schedule, so each planner has the same jobs. */
qbid_status_t qb_site_mark_shares(qbid_site_t *site, qbid_error_t *err);

#endif
