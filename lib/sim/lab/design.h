/* An experiment's supply, demand, prices and length. */
#ifndef QB_LAB_DESIGN_H
#define QB_LAB_DESIGN_H

#include "core/record.h"

#include <qbid/lab.h>
#include <qbid/random.h>

#define QB_LAB_SIDES 2
#define QB_LAB_INFO_SIZE_1_1 QB_SIZE_THROUGH(qbid_lab_info_t, best_surplus)
#define QB_LAB_SCORE_SIZE_1_1 QB_SIZE_THROUGH(qbid_lab_score_t, loss)
#define QB_LAB_GROUP_SIZE_1_1 QB_SIZE_THROUGH(qbid_lab_group_t, label)
#define QB_LAB_RANGE_SIZE_1_1 QB_SIZE_THROUGH(qbid_lab_range_t, high)

typedef struct qb_lab_design {
    qbid_lab_info_t info;
    int schedule;
    uint64_t seed;
    double min_price, max_price, tick;
    double limits[QB_LAB_SIDES][QBID_LAB_MAX_TRADERS]; /* Ascending. */
} qb_lab_design_t;

static inline const char *qb_lab_side_name(int side)
{
    return side == QBID_LAB_BUYERS ? "buyer" : "seller";
}

/* A side whose limits are NULL takes the schedule's. */
qbid_status_t qb_lab_design_init(qb_lab_design_t *design,
                                 const qbid_options_t *options,
                                 const double *const limits[QB_LAB_SIDES],
                                 const size_t counts[QB_LAB_SIDES],
                                 qbid_error_t *err);

/* Adds the options that every trader needs. */
qbid_status_t qb_lab_set_options(const qb_lab_design_t *design, int side,
                                 uint64_t seed, qbid_options_t *options,
                                 qbid_error_t *err);

#endif
