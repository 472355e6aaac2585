/* The waits of one schedule, added up. */
#ifndef REPLAY_TALLY_H
#define REPLAY_TALLY_H

#include "replay/simulation.h"

typedef struct totals {
    double jobs, wait, slowdown, satisfaction;
} totals_t;

void totals_add(totals_t *totals, const totals_t *more);

/* Classes of processors: 1, 2-4, 5-16 and so on by fours. */
#define WIDTHS 16

#define LENGTHS 6
extern const char *const length_names[LENGTHS];

#define PERCENTILES 6
extern const double percentiles[PERCENTILES];

/* Waits of 1 s, and from there by steps of a square root of 2 to 68 days. */
#define WAIT_MARKS 46

typedef struct tally {
    totals_t all, widths[WIDTHS], lengths[LENGTHS];
    totals_t *users;
    double waits[PERCENTILES], slowdowns[PERCENTILES];
    double share_beyond[WAIT_MARKS]; /* Of the jobs, that waited longer. */
    /* The mean satisfaction of the least satisfied tenth of each. */
    double lowest_users, lowest_jobs;
} tally_t;

/* `audience` may be NULL. Figures that nothing gives are NAN. */
tally_t tally_schedule(const workload_t *workload, const schedule_t *schedule,
                       const audience_t *audience);
void tally_clear(tally_t *tally);

/* The most processors of a class. */
double width_limit(size_t width);

double wait_mark(size_t mark);

#endif
