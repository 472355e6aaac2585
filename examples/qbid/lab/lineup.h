/* Who trades: how many of each strategy there are on each side. */
#ifndef LAB_LINEUP_H
#define LAB_LINEUP_H

#include "lab/auction.h"

typedef struct cohort {
    char *label; /* As written, such as "zip:beta-max=0.3". */
    char *strategy;
    int side;
    unsigned count;
    qbid_options_t *options;
} cohort_t;

typedef struct lineup {
    char *name;
    GArray *cohorts; /* Of cohort_t, buyers first. */
} lineup_t;

/*
 * From lists such as "zip=6,gdx:discount=0.99=5". Leaves with bad usage if one
 * is wrong.
 */
lineup_t *lineup_new(const design_t *design, const char *const lists[SIDES]);
void lineup_free(lineup_t *lineup);

/*
 * Makes the traders of one seed, and deals the limits among them at random.
 * `cohorts` receives each one's index in the lineup.
 */
void lineup_make_traders(const lineup_t *lineup, const design_t *design,
                         uint64_t seed, trader_t *traders, size_t *cohorts);

static inline const cohort_t *lineup_cohort(const lineup_t *lineup,
                                            size_t index)
{
    return &g_array_index(lineup->cohorts, cohort_t, index);
}

#endif
