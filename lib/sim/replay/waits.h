/* What the judgement of a model needs of its waits. */
#ifndef QB_REPLAY_WAITS_H
#define QB_REPLAY_WAITS_H

#include <qbid/replay.h>

const qbid_site_t *qb_waits_site(const qbid_wait_stats_t *waits);

#endif
