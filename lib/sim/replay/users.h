/*
 * Simulated users. Logs do not say what people wanted, so each user is given
 * one wish, which no planner is told.
 */
#ifndef QB_REPLAY_USERS_H
#define QB_REPLAY_USERS_H

#include "core/zone.h"
#include "sim/replay/model.h"

typedef struct qb_replay_users qb_replay_users_t;

/*
 * The same seed gives the same wishes, deadlines and noise to each planner.
 * NULL if memory runs out. Release them with free().
 */
qb_replay_users_t *qb_replay_users_new(const qbid_site_t *site,
                                       const qb_zone_t *zone, uint64_t seed);

/* The deadline that the user states with the job; NAN if none. */
double qb_replay_deadline(const qb_replay_users_t *users, size_t job,
                          double submit);

/* The true satisfaction, in [0, 1]. */
double qb_replay_satisfaction(const qb_replay_users_t *users, size_t job,
                              double submit, double start);

/* What the user says of it; NAN if they say nothing. */
double qb_replay_report(const qb_replay_users_t *users, size_t job,
                        double submit, double start);

#endif
