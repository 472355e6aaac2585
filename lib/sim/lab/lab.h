/* A laboratory's insides, which a search starts from. */
#ifndef QB_LAB_LAB_H
#define QB_LAB_LAB_H

#include "sim/lab/auction.h"

struct qbid_lab {
    qb_lab_auction_t auction;
    uint64_t seeds_run;
    struct qb_lab_group *groups;
    size_t group_count, group_capacity;
    size_t placed[QB_LAB_SIDES]; /* Traders that the groups have. */
    qb_lab_period_t *periods;    /* Of the seed that is running. */
    qbid_lab_score_t *scores;    /* The later half, then each period. */
};

#endif
